"""Spare a warm kernel from building and placing the same ticks anew all over a grid of panels."""

from collections.abc import Callable
from copy import copy
from typing import Any

import matplotlib as mpl
from matplotlib.axis import Axis, XTick, YTick
from matplotlib.cbook import CallbackRegistry
from matplotlib.ticker import MaxNLocator

from mlcourse.kernels.remembering import once_for_each

_TICK_PARTS = ("tick1line", "tick2line", "gridline", "label1", "label2")


def reuse_ticks() -> None:
    Axis.get_major_ticks = _from_one_new_tick(Axis.get_major_ticks)  # type: ignore[method-assign]
    place = once_for_each(_placing_key, MaxNLocator._raw_ticks)  # type: ignore[attr-defined]
    MaxNLocator._raw_ticks = lambda *arguments: place(*arguments).copy()  # type: ignore[attr-defined]


def _from_one_new_tick(get_ticks: Callable[[Any, int], Any]) -> Callable[..., Any]:
    """The ticks that one call adds are all alike, and copying one is quicker than building it."""

    def get_major_ticks(axis: Any, numticks: int | None = None) -> Any:
        wanted = len(axis.get_majorticklocs()) if numticks is None else numticks
        present = len(axis.majorTicks)
        if wanted > present + 1:
            new = get_ticks(axis, present + 1)[-1]
            if type(new) in (XTick, YTick):  # A polar tick has further parts of its own.
                axis.majorTicks += [_twin_tick(new) for _ in range(wanted - present - 1)]
        return get_ticks(axis, wanted)

    return get_major_ticks


def _twin_tick(tick: Any) -> Any:
    twin = _twin(tick)
    vars(twin).update({part: _twin(getattr(tick, part)) for part in _TICK_PARTS})
    return twin


def _twin(artist: Any) -> Any:
    """A copy that shares only what is never changed in place, or what matplotlib's ticks share."""
    twin = object.__new__(type(artist))
    twin.__dict__ = state = vars(artist).copy()
    state["_callbacks"] = CallbackRegistry(signals=["pchanged"])
    for name in state.keys() & {"_fontproperties", "_xorig", "_yorig"}:
        state[name] = copy(state[name])
    return twin


def _placing_key(locator: Any, low: float, high: float) -> tuple[Any, ...] | None:
    axes = getattr(locator.axis, "axes", None)
    if axes is None:
        return None
    room = locator.axis.get_tick_space() if locator._nbins == "auto" else None
    steps = locator._nbins, locator._integer, locator._min_n_ticks, locator._steps.tobytes()
    return low, high, type(low), room, steps, axes.name, mpl.rcParams["axes.autolimit_mode"]
