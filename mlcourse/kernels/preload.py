"""Pay once, in the warm process, for what every kernel would otherwise do after it starts."""

import importlib
import io
import os
import sys
from collections.abc import Iterable

# Not JAX, whose threads would not survive a fork, nor matplotlib_inline, which looks for a running
# kernel when it is imported.
_KERNEL = """
    ipykernel.kernelapp ipykernel.ipkernel ipykernel.debugger ipykernel.comm
    IPython.core.completerlib IPython.core.pylabtools IPython.extensions.storemagic
    IPython.core.debugger IPython.core.oinspect pdb tornado.platform.asyncio importlib.readers
    pygments.lexers.python pygments.styles.default pygments.formatters.terminal256
    matplotlib.pyplot matplotlib.backends.backend_agg pandas pandas.io.formats.html
    pandas.io.formats.string IPython.core.logger helpers
"""


def preload(modules: Iterable[str], *, for_many: bool) -> None:
    # ipykernel sets this when it starts, but matplotlib has read it by then.
    os.environ["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    sys.modules["debugpy"] = None  # type: ignore[assignment]  # Slow to load, and nobody attaches.
    for name in [*_KERNEL.split(), *modules]:
        importlib.import_module(name)
    from mlcourse.kernels.quick_drawing import take_drawing_shortcuts

    # Imported outside a kernel, pandas has set itself up for a terminal.
    sys.modules["pandas"].set_option("display.max_columns", 20)
    take_drawing_shortcuts()
    if for_many:  # A lone kernel draws its first picture as quickly itself, and may draw none.
        _draw_once()
    if "sklearn" in sys.modules:
        from mlcourse.kernels.quick_fitting import remember_inspections
        from mlcourse.kernels.quick_validation import take_validation_shortcuts

        importlib.import_module("mlcourse.exercises.replay")  # Now it costs little more.
        remember_inspections()
        take_validation_shortcuts()
        _fit_once()


def _draw_once() -> None:
    """The first picture loads image plug-ins and looks up fonts.

    It has several panels because Python rewrites code that has run often, and a kernel that did
    that for itself would have to copy the shared pages.
    """
    from matplotlib.figure import Figure

    figure = Figure(figsize=(3, 3))
    for ax in figure.subplots(2, 2).flat:
        ax.plot([0, 1], "o")
        ax.scatter([0, 1], [1, 0])
    figure.savefig(io.BytesIO(), format="png")
    figure.savefig(io.BytesIO(), format="tiff")


def _fit_once() -> None:
    """scikit-learn imports its adapters for pandas when it first meets a table."""
    import pandas as pd
    from sklearn.model_selection import train_test_split
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    table = pd.DataFrame({"x": range(8), "y": [0, 1] * 4})
    train, test = train_test_split(table, stratify=table["y"], random_state=0)
    make_pipeline(StandardScaler(), SVC()).fit(train[["x"]], train["y"]).score(
        test[["x"]], test["y"]
    )
