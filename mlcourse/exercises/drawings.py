"""Read what a student drew, whether with pandas, seaborn or matplotlib."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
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


def marker_colours(markers: PathCollection | Line2D, count: int) -> NDArray:
    """The (red, green, blue, alpha) of each marker. A hollow or white one shows its edge's."""
    sides: tuple[Any, Any]
    if isinstance(markers, Line2D):
        sides = markers.get_markerfacecolor(), markers.get_markeredgecolor()
    else:
        markers.update_scalarmappable()
        sides = markers.get_facecolor(), markers.get_edgecolor()
    # The colour "none" is an empty array, which `resize` fills with transparent zeros.
    face, edge = (np.resize(to_rgba_array(side), (count, 4)) for side in sides)
    hollow = (face[:, 3] == 0) | (face[:, :3] == 1).all(axis=1)
    return np.where((hollow & (edge[:, 3] > 0))[:, None], edge, face)


def plotted_points(ax: Axes) -> tuple[NDArray, NDArray]:
    """The (x, y) and the (red, green, blue) of every visible marker in a panel."""
    layers: list[tuple[PathCollection | Line2D, Any]] = [
        (dots, dots.get_offsets()) for dots in ax.collections if isinstance(dots, PathCollection)
    ]
    layers += [
        (line, line.get_xydata())
        for line in ax.lines
        if str(line.get_marker()).strip().lower() not in ("", "none")
    ]
    places, colours = [np.empty((0, 2))], [np.empty((0, 3))]
    for markers, xy in layers:
        if markers.get_visible() and len(xy):
            rgba = marker_colours(markers, len(xy))
            seen = rgba[:, 3] > 0
            places.append(np.ma.filled(np.ma.asarray(xy, dtype=float), np.nan)[seen])
            colours.append(rgba[seen, :3])
    return np.concatenate(places), np.concatenate(colours)
