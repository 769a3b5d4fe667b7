"""Spare a warm kernel the parts of plotting that are repeated, or leave no mark on the picture."""

import sys
from collections.abc import Callable
from operator import attrgetter
from typing import Any
from weakref import WeakKeyDictionary

from matplotlib.axis import XAxis, YAxis
from matplotlib.text import Text

_MOST_LAYOUTS = 2000
_text_settings = attrgetter(
    "_horizontalalignment",
    "_verticalalignment",
    "_multialignment",
    "_rotation_mode",
    "_linespacing",
    "_usetex",
    "_parse_math",
)


def skip_unseen_drawing() -> None:
    axis: Any
    for axis in (XAxis, YAxis):
        axis._update_label_position = _if_label_shows(axis._update_label_position)
    Text._get_layout = _once_for_each_text(Text._get_layout)  # type: ignore[attr-defined]
    grids: Any = sys.modules.get("seaborn.axisgrid")
    if grids:
        # A grid is drawn twice to measure its legend, which can measure itself.
        grids._draw_figure = lambda figure: None


def _if_label_shows(place_label: Callable[[Any, Any], None]) -> Callable[[Any, Any], None]:
    """Placing a label lays out the ticks twice more, and most panels of a grid have no label."""

    def place(axis: Any, renderer: Any) -> None:
        if axis.label.get_visible() and axis.label.get_text():
            place_label(axis, renderer)

    return place


def _once_for_each_text(lay_out: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """One drawing measures each tick label several times, and a grid repeats it in every panel."""
    layouts: WeakKeyDictionary[Any, dict[Any, Any]] = WeakKeyDictionary()

    def remembered(text: Any, renderer: Any) -> Any:
        known = layouts.setdefault(renderer, {})
        if text.get_wrap() or len(known) > _MOST_LAYOUTS:  # Wrapping depends on the place.
            return lay_out(text, renderer)
        font = hash(text.get_fontproperties()), text.figure.dpi
        key = text.get_text(), text.get_rotation(), font, _text_settings(text)
        if key not in known:
            known[key] = lay_out(text, renderer)
        return known[key]

    return remembered
