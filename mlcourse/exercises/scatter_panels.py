"""Work out which columns of a table a figure's panels show, and in which colours.

A panel is recognised by its points alone, so its labels, its place in the figure and the order of
the rows do not matter.
"""

import colorsys
from collections import Counter
from dataclasses import dataclass
from itertools import permutations
from typing import Any, TypedDict

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import ArrayLike, NDArray

from mlcourse.exercises.drawings import marker_colours, plotted_points

_WHITE = "#ffffff"
_MOST_PANELS, _MOST_POINTS = 150, 3000
# Invented rows often land on a real one in a dense panel, so nearly all the points must be real.
_LEAST_REAL_SHARE = 0.9


class Panel(TypedDict):
    """A panel's visible markers from the bottom layer up, as plain data."""

    x: list[float]
    y: list[float]
    colours: list[str]
    on_diagonal: bool


@dataclass(frozen=True)
class Match:
    """A panel that shows two of the table's columns."""

    across: str
    up: str
    shown: NDArray  # For each row of the table, whether a marker stands at its place.
    colours: list[str | None]  # For each row; `None` if not shown, or if classes share its place.
    strays: int  # Markers that stand where the table has no row.
    rescaled: bool = False

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.across, self.up))


def _hex_codes(rgb: NDArray) -> list[str]:
    return [
        f"#{code}" for code in np.rint(255 * rgb).astype(np.uint8).tobytes().hex(" ", 3).split()
    ]


def read_legend(legend: Legend) -> list[tuple[str, str]]:
    """The text and the colour of each entry that shows a marker or a patch."""
    entries = []
    for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=False):
        if isinstance(handle, PathCollection | Line2D):
            rgba = marker_colours(handle, 1)
        elif isinstance(handle, Patch):
            rgba = np.array([handle.get_facecolor()])
        else:
            continue
        entries.append((text.get_text(), _hex_codes(rgba[:, :3])[0]))
    return entries


def read_panel(ax: Axes) -> Panel:
    xy, rgb = plotted_points(ax)
    low, high = np.sort([ax.get_xlim(), ax.get_ylim()]).T
    in_view = ((xy >= low - 1e-9) & (xy <= high + 1e-9)).all(axis=1)
    xy, rgb = xy[in_view][-_MOST_POINTS:], rgb[in_view][-_MOST_POINTS:]
    place = ax.get_subplotspec()
    return Panel(
        x=xy[:, 0].tolist(),
        y=xy[:, 1].tolist(),
        colours=_hex_codes(rgb),
        on_diagonal=place is not None and place.rowspan.start == place.colspan.start,
    )


def read_panels(figure: Figure) -> list[Panel]:
    """Every panel that has markers, but for a matrix's panels of one column against itself."""
    panels = [read_panel(ax) for ax in figure.axes[:_MOST_PANELS] if ax.get_visible()]
    return [panel for panel in panels if panel["x"] != panel["y"]]


def colour_name(colour: str) -> str:
    """Say "blue" or "red" for any shade that a reader would call so; else give the colour back.

    >>> [colour_name(colour) for colour in ("navy", "lightblue", "salmon", "orange", "purple")]
    ['blue', 'blue', 'red', 'orange', 'purple']
    """
    turn, saturation, value = colorsys.rgb_to_hsv(*to_rgb(colour))
    hue = 360 * turn
    # A dull shade passes only if it is light: a dark one is slate or brown.
    if 186 <= hue <= 252 and value >= 0.25 and saturation >= (0.2 if value >= 0.8 else 0.3):
        return "blue"
    if not 20 < hue < 334 and value >= 0.25 and saturation >= (0.33 if value >= 0.65 else 0.55):
        return "red"
    return colour


def _places(x: ArrayLike, y: ArrayLike, step: float) -> list[complex]:
    return (np.rint(np.divide(x, step)) + 1j * np.rint(np.divide(y, step))).tolist()


def _stretch(values: list[float], column: NDArray) -> NDArray:
    """Undo any change of unit or origin, by giving the values the column's range."""
    return np.interp(values, [min(values), max(values)], [column.min(), column.max()])


def _top_colours(places: list[complex], colours: list[str]) -> dict[complex, str]:
    """The last colour drawn at each place. A backdrop or a ring does not hide blue or red."""
    rank = {c: 2 if colour_name(c) != c else int(c != _WHITE) for c in set(colours)}
    return dict(sorted(zip(places, colours, strict=True), key=lambda dot: rank[dot[1]]))


class PanelMatcher:
    """Matches panels to a table of numbers that were recorded to the nearest `step`."""

    def __init__(self, table: pd.DataFrame, classes: ArrayLike, step: float) -> None:
        self._columns = {str(name): table[name].to_numpy(dtype=float) for name in table}
        self._classes, self._step = np.asarray(classes).tolist(), step
        self._rows = {
            (across, up): _places(self._columns[across], self._columns[up], step)
            for across, up in permutations(self._columns, 2)
        }
        self._real = {pair: set(rows) for pair, rows in self._rows.items()}

    def match(self, panel: Panel) -> Match | None:
        """What a panel shows, or `None` if its points are not rows of the table."""
        if not panel["x"]:
            return None
        places = _places(panel["x"], panel["y"], self._step)
        drawn = set(places)
        whole = (pair for pair, real in self._real.items() if drawn <= real)  # Usual, and quick.
        pair = next(whole, None) or max(self._real, key=lambda pair: len(drawn & self._real[pair]))
        if len(drawn & self._real[pair]) >= _LEAST_REAL_SHARE * len(drawn):
            return self._describe(pair, places, panel)
        panel_places = set(zip(panel["x"], panel["y"], strict=True))
        for (across, up), real in self._real.items():
            if _LEAST_REAL_SHARE * len(panel_places) <= len(real) <= len(panel_places):
                x = _stretch(panel["x"], self._columns[across])
                places = _places(x, _stretch(panel["y"], self._columns[up]), self._step)
                if real <= set(places):
                    return self._describe((across, up), places, panel, rescaled=True)
        return None

    def _describe(
        self, pair: tuple[str, str], places: list[complex], panel: Panel, rescaled: bool = False
    ) -> Match:
        rows, top = self._rows[pair], _top_colours(places, panel["colours"])
        classes_at = Counter(place for place, _ in set(zip(rows, self._classes, strict=True)))
        return Match(
            *pair,
            shown=np.array([place in top for place in rows]),
            colours=[top.get(place) if classes_at[place] == 1 else None for place in rows],
            strays=len(top.keys() - self._real[pair]),
            rescaled=rescaled,
        )


def colours_by_class(matches: list[Match], classes: ArrayLike) -> dict[Any, Counter[str]]:
    """How often each class is drawn in each colour."""
    labels = np.asarray(classes).tolist()
    found: dict[Any, Counter[str]] = {label: Counter() for label in sorted(set(labels))}
    for match in matches:
        for label, colour in zip(labels, match.colours, strict=True):
            if colour is not None:
                found[label][colour] += 1
    return found


def colour_names(colours: Counter[str]) -> set[str]:
    return set(map(colour_name, colours))
