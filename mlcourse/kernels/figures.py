"""Runs inside a kernel: take over how figures are shown."""

from collections.abc import Callable
from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure


def show_figures_with(shell: Any, represent: Callable[[Figure], Any], *, also_png: bool) -> None:
    """`represent` returns a MIME bundle. Jupyter's own PNG costs two more drawings."""
    shell.display_formatter.mimebundle_formatter.for_type(Figure, represent)
    if not also_png:
        shell.config.InlineBackend.figure_formats = set()
        # After each cell, pyplot redraws every open figure for a window that is not there.
        FigureCanvasAgg.draw_idle = lambda *_, **__: None  # type: ignore[method-assign]
