"""The shuffle that published results from Python 2 start from."""

import random
from collections.abc import Iterable
from typing import TypeVar

Item = TypeVar("Item")


def python2_shuffle(items: Iterable[Item], seed: int = 0) -> list[Item]:
    """Return the items in the order that Python 2's `random.shuffle` gave after `seed(seed)`.

    Python 3 draws the same `random()` values, but picks its swaps in another way.

    >>> python2_shuffle(range(1, 151))[:5]
    [137, 29, 14, 142, 99]
    """
    draw = random.Random(seed).random
    shuffled = list(items)
    for last in range(len(shuffled) - 1, 0, -1):
        other = int(draw() * (last + 1))
        shuffled[last], shuffled[other] = shuffled[other], shuffled[last]
    return shuffled
