"""The small library that the notebooks share: data sets, plots, sliders and the course style."""

from helpers.datasets import (
    data_path,
    load_banknotes,
    load_boston,
    load_california,
    load_iris,
    load_titanic,
)
from helpers.keras_setup import use_keras
from helpers.plots import (
    plot_classes,
    plot_confusion_matrix,
    plot_decision_regions,
    plot_scatter_matrix,
)
from helpers.style import COLOURS, class_style, use_course_style
from helpers.widgets import sliders

__all__ = [
    "COLOURS",
    "class_style",
    "data_path",
    "load_banknotes",
    "load_boston",
    "load_california",
    "load_iris",
    "load_titanic",
    "plot_classes",
    "plot_confusion_matrix",
    "plot_decision_regions",
    "plot_scatter_matrix",
    "sliders",
    "use_course_style",
    "use_keras",
]
