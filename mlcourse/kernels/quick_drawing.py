"""Spare a warm kernel the parts of plotting that leave no mark on the picture."""

import sys
from collections.abc import Callable
from typing import Any

from matplotlib.axis import XAxis, YAxis


def skip_unseen_drawing() -> None:
    axis: Any
    for axis in (XAxis, YAxis):
        axis._update_label_position = _if_label_shows(axis._update_label_position)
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
