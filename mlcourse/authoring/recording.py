"""Runs inside a kernel: attach a record of what is plotted to every figure it shows."""

import os
import warnings
from typing import Any

from IPython import get_ipython
from matplotlib.figure import Figure

from mlcourse.authoring.figure_reading import read_figure
from mlcourse.authoring.figure_record import RECORD, pack
from mlcourse.kernels.figures import show_figures_with


def start(*, pictures: bool) -> None:
    """Tests need no pictures. They draw each figure once, unarranged, so that errors surface."""
    shell: Any = get_ipython()

    def record(figure: Figure) -> tuple[dict[str, str], dict[str, str]]:
        plotted = pack(read_figure(figure))
        if not pictures:
            figure.set_layout_engine("none")
            figure.draw_without_rendering()
        return {}, {RECORD: plotted}

    show_figures_with(shell, record, also_png=pictures)
    shell.InteractiveTB.set_mode("Minimal")  # A full traceback holds this machine's paths.
    if os.environ.get("MLCOURSE_DEPRECATIONS") == "error":
        for category in (DeprecationWarning, PendingDeprecationWarning, FutureWarning):
            warnings.simplefilter("error", category)
        # Jupyter's plotting backend uses a deprecated form of traitlets, whatever a lesson does.
        warnings.filterwarnings("ignore", "InlineBackend._figure_formats_changed")
