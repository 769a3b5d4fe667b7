"""Sliders that redraw a figure."""

from __future__ import annotations

import inspect
import io
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ipywidgets import VBox
    from matplotlib.figure import Figure


def sliders(draw: Callable[..., Figure], **choices: Sequence[Any]) -> VBox:
    """Show `draw(...)` under one slider for each keyword, starting at `draw`'s default values.

    >>> import matplotlib.pyplot as plt
    >>> def draw(slope=1):
    ...     fig, ax = plt.subplots()
    ...     ax.plot([0, 1], [0, slope])
    ...     return fig
    >>> sliders(draw, slope=[0, 1, 2])
    [Slider for slope: run this cell in JupyterLab to use it]
    """
    import ipywidgets
    import matplotlib.pyplot as plt

    class Panel(ipywidgets.VBox):
        def __repr__(self) -> str:  # What a reader without a kernel sees.
            return f"[Slider for {' and '.join(choices)}: run this cell in JupyterLab to use it]"

    parameters = inspect.signature(draw).parameters
    controls = {}
    for name, values in choices.items():
        if name not in parameters:
            raise ValueError(f"{draw.__name__} has no parameter {name!r} for a slider to set.")
        default = parameters[name].default
        controls[name] = ipywidgets.SelectionSlider(
            options=list(values),
            value=default if default in list(values) else values[0],
            description=name,
            continuous_update=False,
            style={"description_width": "initial"},
            layout={"width": "26em"},
        )
    picture = ipywidgets.Image(
        format="png", layout={"max_width": "100%", "align_self": "flex-start"}
    )

    def redraw(_change: object = None) -> None:
        fig = draw(**{name: control.value for name, control in controls.items()})
        png = io.BytesIO()
        fig.savefig(png, format="png", bbox_inches="tight")
        plt.close(fig)
        picture.value = png.getvalue()

    for control in controls.values():
        control.observe(redraw, "value")
    redraw()
    return Panel([*controls.values(), picture])
