"""Store what a figure plots beside its picture, and say how two such records differ."""

import base64
import json
import math
import zlib
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from mlcourse.authoring.figure_reading import Facts

# The key in a figure output's metadata.
RECORD = "plotted"
# A value may move by this share of its axis: about a quarter of a pixel.
TOLERANCE = 5e-4
_STEPS_PER_TOLERANCE = 4


def pack(facts: "Facts") -> str:
    """Numbers are kept as whole steps, which compress well: a figure may hold 100,000."""
    plain: dict[str, Any] = {}
    for key, fact in facts.items():
        if isinstance(fact, str):
            plain[key] = fact
            continue
        step = float(f"{(fact.span or 1) * TOLERANCE / _STEPS_PER_TOLERANCE:.1e}")
        steps = np.round(fact.values / step).tolist()
        plain[key] = [step, [int(n) if math.isfinite(n) else None for n in steps]]
    text = json.dumps(plain, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode())).decode()


def _unpack(record: str) -> dict[str, Any]:
    return json.loads(zlib.decompress(base64.b64decode(record)))


def differences(stored: str, fresh: str) -> list[str]:
    if stored == fresh:
        return []
    old, new = _unpack(stored), _unpack(fresh)
    found = [f"{key} is no longer drawn" for key in old if key not in new]
    found += [f"{key} is new" for key in new if key not in old]
    for key in old:
        compare = _compare_text if isinstance(old[key], str) else _compare_numbers
        if key in new and (change := compare(old[key], new[key])):
            found.append(f"{key} {change}")
    return found


def _compare_text(old: str, new: str) -> str:
    if old == new:
        return ""
    if len(old) + len(new) > 200:  # A colour for each point, say: show the first change.
        words = zip_longest(old.split(" "), new.split(" "), fillvalue="")
        old, new = next(pair for pair in words if pair[0] != pair[1])
    return f"was {old!r}, now {new!r}"


def _compare_numbers(stored: list[Any], fresh: list[Any]) -> str:
    old, new = (step * np.array(steps, dtype=float) for step, steps in (stored, fresh))
    if old.size != new.size:
        return f"had {old.size} values, now {new.size}"
    allowed = stored[0] * _STEPS_PER_TOLERANCE
    moved = np.flatnonzero(~np.isclose(old, new, rtol=1e-6, atol=allowed, equal_nan=True))
    if not moved.size:
        return ""
    first = moved[0]
    return (
        f"differs in {moved.size} of {old.size} values; "
        f"number {first + 1} was {old[first]:.5g}, now {new[first]:.5g}"
    )
