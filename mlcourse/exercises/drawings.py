"""Read what a student drew, whether with pandas, seaborn or matplotlib."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from numpy.typing import NDArray

from mlcourse.exercises.answers import wrong_type


def as_figure(value: Any, name: str) -> Figure:
    """The figure behind a Figure, an Axes, an array of Axes or a seaborn grid."""
    part = value
    while isinstance(part, list | tuple | np.ndarray) and np.iterable(part) and len(part):
        part = part[0]
    figure = getattr(part, "figure", None)
    figure = getattr(figure, "figure", None)  # A subfigure's figure is the whole one.
    if not isinstance(figure, Figure):
        raise wrong_type(name, value, "a figure, or what the plotting function returned")
    return figure


def plotted_points(ax: Axes) -> tuple[NDArray, NDArray]:
    """The (x, y) and the (red, green, blue) of every visible marker in a panel."""
    places, colours = [np.empty((0, 2))], [np.empty((0, 4))]

    def add(xy: Any, *candidates: Any) -> None:
        # A hollow marker shows its edge's colour.
        for rgba in map(to_rgba_array, candidates):
            if len(xy) and len(rgba) and rgba[:, 3].any():
                places.append(np.ma.filled(np.ma.asarray(xy, dtype=float), np.nan))
                colours.append(np.resize(rgba, (len(xy), 4)))
                return

    for dots in ax.collections:
        if isinstance(dots, PathCollection) and dots.get_visible():
            dots.update_scalarmappable()
            add(dots.get_offsets(), dots.get_facecolor(), dots.get_edgecolor())
    for line in ax.lines:
        if line.get_visible() and str(line.get_marker()).strip().lower() not in ("", "none"):
            add(line.get_xydata(), line.get_markerfacecolor(), line.get_markeredgecolor())
    return np.concatenate(places), np.concatenate(colours)[:, :3]
