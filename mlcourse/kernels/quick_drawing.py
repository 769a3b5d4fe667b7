"""Spare a warm kernel the parts of plotting that are repeated, or leave no mark on the picture."""

import sys
from collections.abc import Callable
from operator import attrgetter
from typing import Any
from weakref import WeakKeyDictionary

import matplotlib as mpl
from matplotlib.artist import ArtistInspector
from matplotlib.axis import XAxis, YAxis
from matplotlib.text import Text

from mlcourse.kernels.quick_ticks import reuse_ticks

# The shortcuts rest on private details of this release. Any other draws in its own, slower way.
KNOWN_MATPLOTLIB = (3, 11)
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


def take_drawing_shortcuts() -> None:
    if mpl.__version_info__[:2] != KNOWN_MATPLOTLIB:
        return
    reuse_ticks()
    ArtistInspector.get_aliases = _once_for_each_class(ArtistInspector.get_aliases)  # type: ignore[method-assign, assignment]
    axis: Any
    for axis in (XAxis, YAxis):
        axis._update_label_position = _if_label_shows(axis._update_label_position)
    Text._get_layout = _once_for_each_text(Text._get_layout)  # type: ignore[attr-defined]
    grids: Any = sys.modules.get("seaborn.axisgrid")
    if grids:
        # A grid is drawn twice to measure its legend, which can measure itself.
        grids._draw_figure = lambda figure: None


def _once_for_each_class(get_aliases: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """`setp` reads the docstrings of an artist's class at every call, and pandas calls it often."""
    known: dict[type, Any] = {}

    def remembered(inspector: Any) -> Any:
        if inspector.o not in known:
            known[inspector.o] = get_aliases(inspector)
        return known[inspector.o]

    return remembered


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
