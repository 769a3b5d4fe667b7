"""A cache for library methods whose arguments cannot serve as its key."""

from collections.abc import Callable, Hashable
from typing import Any

_MOST_RESULTS = 2000


def once_for_each(
    key_of: Callable[..., Hashable | None], compute: Callable[..., Any]
) -> Callable[..., Any]:
    """`key_of` takes the same arguments as `compute`, and gives `None` where no key is safe."""
    known: dict[Hashable, Any] = {}

    def remembered(*arguments: Any) -> Any:
        key = key_of(*arguments)
        if key is None:
            return compute(*arguments)
        if key not in known:
            if len(known) >= _MOST_RESULTS:
                known.clear()
            known[key] = compute(*arguments)
        return known[key]

    return remembered
