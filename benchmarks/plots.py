"""Each shared plot, drawn to PNG, beside a library's call for the same picture."""

import io
from collections.abc import Callable
from functools import partial
from typing import Any

import helpers
from benchmarks.timing import seconds


def _pairs(times: int) -> dict[str, tuple[Callable[[], Any], str, Callable[[], Any]]]:
    import numpy as np
    import pandas as pd
    import seaborn as sns
    from sklearn.inspection import DecisionBoundaryDisplay
    from sklearn.metrics import ConfusionMatrixDisplay, confusion_matrix
    from sklearn.svm import SVC

    real = helpers.load_banknotes()
    notes = pd.concat([real] * times, ignore_index=True)
    notes.iloc[:, :6] += np.random.default_rng(0).normal(0, 0.03, (len(notes), 6))
    X, y, names = notes[["top", "bottom"]], notes["counterfeit"], ["genuine", "counterfeit"]
    model = SVC().fit(real[["top", "bottom"]], real["counterfeit"])
    predicted, colours = model.predict(X), np.array(["blue", "red"])[y]

    def scatter(ax: Any = None) -> Any:
        return sns.scatterplot(notes, x="top", y="bottom", hue=y, style=y, ax=ax)

    def regions() -> Any:
        options = {"grid_resolution": 200, "response_method": "predict", "alpha": 0.16}
        return scatter(DecisionBoundaryDisplay.from_estimator(model, X, **options).ax_)

    return {
        "plot_classes": (partial(helpers.plot_classes, X, y, names=names), "seaborn", scatter),
        "plot_decision_regions": (
            partial(helpers.plot_decision_regions, model, X, y, names=names),
            "scikit-learn",
            regions,
        ),
        "plot_confusion_matrix": (
            lambda: helpers.plot_confusion_matrix(confusion_matrix(y, predicted), names),
            "scikit-learn",
            lambda: ConfusionMatrixDisplay.from_predictions(
                y, predicted, display_labels=names, colorbar=False
            ),
        ),
        "plot_scatter_matrix": (
            partial(helpers.plot_scatter_matrix, notes, "counterfeit", names=names),
            "pandas",
            partial(pd.plotting.scatter_matrix, notes.iloc[:, :6], c=colours, figsize=(10, 10)),
        ),
    }


def against_libraries() -> None:
    import matplotlib.pyplot as plt

    def to_png(draw: Callable[[], Any]) -> None:
        draw()
        plt.gcf().savefig(io.BytesIO(), format="png")
        plt.close("all")

    plt.switch_backend("agg")
    helpers.use_course_style()
    for times in (1, 100):
        for name, (mine, peer, other) in _pairs(times).items():
            ours, theirs = (seconds(partial(to_png, draw), repeats=3) for draw in (mine, other))
            print(
                f"{name}, {200 * times} rows: {ours * 1000:.0f} ms; "
                f"{peer} {theirs * 1000:.0f} ms ({theirs / ours:.1f}x)"
            )
