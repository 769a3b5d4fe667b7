"""Plots that several lessons share. Each is drawn by hand in the lesson that introduces it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from numpy.typing import ArrayLike, NDArray

from helpers.style import class_style

ClassNames = Mapping[Any, str] | Sequence[str] | None


def _axes(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    import matplotlib.pyplot as plt

    return ax or plt.subplots(figsize=size)[1]


def _classes(labels: ArrayLike, names: ClassNames) -> list[tuple[Any, str, dict[str, Any]]]:
    """Each class with its name and look: the course's own if it has one, else the next free."""
    import numpy as np

    values = np.unique(labels).tolist()
    try:
        titles = [str(value if names is None else names[value]) for value in values]
    except (LookupError, TypeError):
        raise ValueError(f"names={names!r} does not name each of the classes {values}.") from None
    for keys in (titles, values, range(len(values))):
        try:
            return list(zip(values, titles, [class_style(key) for key in keys], strict=True))
        except ValueError:
            continue
    raise ValueError(f"There are {len(values)} classes, but this plot can tell only 5 apart.")


def _two_features(X: ArrayLike, y: ArrayLike) -> tuple[NDArray, NDArray]:
    import numpy as np

    points, labels = np.asarray(X, dtype=float), np.asarray(y)
    if points.ndim != 2 or points.shape[1] != 2 or not len(points):
        raise ValueError(f"X has shape {points.shape}, but this plot needs rows of two columns.")
    if labels.shape != (len(points),):
        raise ValueError(
            f"X has {len(points)} rows but y has shape {labels.shape}. "
            "Pass one label for each row, from the same split."
        )
    return points, labels


def plot_classes(
    X: ArrayLike, y: ArrayLike, *, names: ClassNames = None, ax: Axes | None = None
) -> Axes:
    """Scatter two features, with a colour and marker for each class.

    >>> ax = plot_classes([[0, 1], [1, 0]], [0, 1], names=["genuine", "counterfeit"])
    """
    points, labels = _two_features(X, y)
    ax = _axes(ax)
    for value, title, style in _classes(labels, names):
        ax.plot(*points[labels == value].T, ls="", alpha=0.75, mew=0, ms=6, label=title, **style)
    if hasattr(X, "columns"):
        ax.set(xlabel=X.columns[0], ylabel=X.columns[1])
    ax.legend(loc="best")
    return ax


def plot_decision_regions(
    model: Any, X: ArrayLike, y: ArrayLike, *, names: ClassNames = None, ax: Axes | None = None
) -> Axes:
    """Shade the class that a fitted model predicts at each place, under the rows of X.

    >>> from sklearn.svm import SVC
    >>> X, y = [[0, 1], [1, 0]], [0, 1]
    >>> ax = plot_decision_regions(SVC().fit(X, y), X, y)
    """
    import numpy as np
    import pandas as pd

    points, labels = _two_features(X, y)
    if not np.isfinite(points).all():
        raise ValueError("X has missing or infinite values. Drop or fill those rows first.")
    margin = 0.08 * np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)
    low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
    across, up = np.meshgrid(*np.linspace(low, high, 200).T)
    grid = np.column_stack([across.ravel(), up.ravel()])
    columns = getattr(model, "feature_names_in_", None)
    predicted = model.predict(grid if columns is None else pd.DataFrame(grid, columns=columns))

    ax = _axes(ax)
    for value, _, style in _classes(getattr(model, "classes_", labels), names):
        region = (np.asarray(predicted) == value).reshape(across.shape).astype(float)
        ax.contourf(across, up, region, levels=[0.5, 1.5], colors=[style["color"]], alpha=0.16)
    return plot_classes(X, y, names=names, ax=ax)


def plot_confusion_matrix(
    matrix: ArrayLike, names: Sequence[str], *, ax: Axes | None = None
) -> Axes:
    """Draw a table of counts, with true classes in rows and predicted classes in columns.

    >>> ax = plot_confusion_matrix([[48, 2], [1, 49]], ["genuine", "counterfeit"])
    """
    import numpy as np

    counts = np.asarray(matrix)
    if counts.shape != (len(names), len(names)):
        raise ValueError(
            f"The matrix has shape {counts.shape}, but there are {len(names)} class names. "
            "It needs one row and one column for each."
        )
    ax = _axes(ax, (4.4, 3.8))
    ax.imshow(counts, cmap="Blues", vmin=0, interpolation="nearest")
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if count > 0.6 * counts.max() else "black"
        text = f"{count:,.0f}" if count == round(count) else f"{count:.2f}"
        ax.text(column, row, text, ha="center", va="center", color=colour, fontsize=12)
    ax.set_xticks(range(len(names)), names)
    ax.set_yticks(range(len(names)), names)
    ax.set(xlabel="Predicted class", ylabel="True class")
    return ax


def plot_scatter_matrix(table: pd.DataFrame, by: str, *, names: ClassNames = None) -> Figure:
    """Plot every pair of numeric columns, coloured by the column `by`, with histograms between.

    >>> from helpers import load_iris
    >>> fig = plot_scatter_matrix(load_iris(), by="species")
    """
    import matplotlib.pyplot as plt
    import numpy as np

    if by not in table.columns:
        raise ValueError(f"The table has no column {by!r}. It has: {list(table.columns)}.")
    features = table.drop(columns=by).select_dtypes("number")
    size = features.shape[1]
    if not 2 <= size <= 20:
        raise ValueError(f"A scatter matrix needs 2 to 20 numeric columns, but there are {size}.")
    classes = _classes(table[by], names)
    groups = [(features[table[by] == value], title, style) for value, title, style in classes]

    side = min(2 + 1.4 * size, 10)
    fig, axes = plt.subplots(size, size, figsize=(side, side), layout="none")
    fig.subplots_adjust(0.85 / side, 0.65 / side, 1 - 0.55 / side, 1 - 0.5 / side, 0.22, 0.12)
    for (row, column), ax in np.ndenumerate(axes):
        x, y = features.columns[column], features.columns[row]
        edges = np.linspace(features[x].min(), features[x].max(), 16)
        for rows, title, style in groups:
            if row == column:
                counts = np.histogram(rows[x], edges)[0]
                ax.stairs(counts, edges, fill=True, alpha=0.55, color=style["color"])
            else:
                ax.plot(rows[x], rows[y], ls="", ms=3.5, mew=0, alpha=0.7, label=title, **style)
        ax.locator_params(nbins=3)
        ax.set(xlabel=x if row == size - 1 else "", ylabel=y if column == 0 else "")
        if row < size - 1:
            ax.set_xticks([])
        # The first panel's height is a count, so the top row has its scale at the other end.
        if (row, column) == (0, size - 1):
            ax.yaxis.tick_right()
            ax.spines["right"].set_visible(True)
        elif column > 0 or row == 0:
            ax.set_yticks([])
    fig.legend(handles=axes[1, 0].lines, loc="upper center", ncols=len(groups), markerscale=2)
    return fig
