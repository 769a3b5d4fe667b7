"""Spare a warm kernel the parts of plotting that are repeated, or leave no mark on the picture."""

import sys
from collections.abc import Callable, Hashable
from operator import attrgetter
from typing import Any
from weakref import ref

import matplotlib as mpl
from matplotlib.artist import ArtistInspector
from matplotlib.axis import XAxis, YAxis
from matplotlib.text import Text

from mlcourse.kernels.quick_ticks import reuse_ticks
from mlcourse.kernels.remembering import once_for_each

# The shortcuts rest on private details of this release. Any other draws in its own, slower way.
KNOWN_MATPLOTLIB = (3, 11)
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
    # `setp` reads the docstrings of an artist's class at every call, and pandas calls it often.
    ArtistInspector.get_aliases = once_for_each(attrgetter("o"), ArtistInspector.get_aliases)  # type: ignore[method-assign]
    axis: Any
    for axis in (XAxis, YAxis):
        axis._update_label_position = _if_label_shows(axis._update_label_position)
    Text._get_layout = once_for_each(_layout_key, Text._get_layout)  # type: ignore[attr-defined]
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


def _layout_key(text: Any, renderer: Any) -> Hashable | None:
    """One drawing measures each tick label several times, and a grid repeats it in every panel."""
    if text.get_wrap():  # Wrapping depends on the place.
        return None
    font = hash(text.get_fontproperties()), text.figure.dpi
    # Weakly, since a renderer holds a whole picture. A dead reference equals no other.
    return ref(renderer), text.get_text(), text.get_rotation(), font, _text_settings(text)
