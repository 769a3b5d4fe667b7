"""A change in what is plotted is a difference; a change in how it is rendered is not."""

import matplotlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

from mlcourse.authoring.figure_reading import read_figure
from mlcourse.authoring.figure_record import differences, pack

X = np.linspace(0, 1, 20)
ACROSS, UP = np.meshgrid(X, X)
FLAT = {
    "points": lambda ax, z, colour: ax.scatter(X, z[5], color=colour),
    "coloured points": lambda ax, z, colour: ax.scatter(X, X, c=z[5], cmap=f"{colour.title()}s"),
    "line": lambda ax, z, colour: ax.plot(X, z[5], color=colour),
    "log line": lambda ax, z, colour: ax.semilogy(X, 10 ** (-20 * z[5]), color=colour),
    "bars": lambda ax, z, colour: ax.bar(range(20), z[5], color=colour),
    "band": lambda ax, z, colour: ax.fill_between(X, 0, z[5], color=colour),
    "image": lambda ax, z, colour: ax.imshow(z, cmap=f"{colour.title()}s"),
    "mesh": lambda ax, z, colour: ax.pcolormesh(z, cmap=f"{colour.title()}s"),
    "contours": lambda ax, z, colour: ax.contour(z, levels=[0.55], colors=colour),
    "arrows": lambda ax, z, colour: ax.quiver(X, X, X, z[5], color=colour),
    "text": lambda ax, z, colour: ax.annotate("here", (0.5, z[5, 5]), color=colour),
}
SOLID = {
    "surface": lambda ax, z, colour: ax.plot_surface(ACROSS, UP, z, color=colour),
    "3-D points": lambda ax, z, colour: ax.scatter(X, X, z[5], color=colour),
    "3-D line": lambda ax, z, colour: ax.plot(X, X, z[5], color=colour),
}


def record(kind, moved=0.0, colour="blue", **labels):
    z = ACROSS + UP
    z[5, 5] += moved
    figure = Figure()
    ax = figure.add_subplot(projection="3d" if kind in SOLID else None)
    (FLAT | SOLID)[kind](ax, z, colour)
    ax.set(**labels)
    return pack(read_figure(figure))


@pytest.mark.parametrize("kind", FLAT | SOLID)
def test_every_kind_of_plot(kind):
    stored = record(kind)
    assert differences(stored, record(kind, moved=0.01))
    assert any("colour" in line for line in differences(stored, record(kind, colour="red")))
    assert differences(stored, record(kind, xlabel="mm")) == ["panel 1, x label was '', now 'mm'"]
    assert any("y limits" in line for line in differences(stored, record(kind, ylim=(0.1, 50))))
    rendering = {
        "font.family": "serif",
        "font.size": 17,
        "lines.antialiased": False,
        "figure.dpi": 50,
    }
    with matplotlib.rc_context(rendering):
        assert differences(stored, record(kind, moved=1e-7)) == []


@settings(max_examples=20)
@given(st.integers(0, 4999), st.sampled_from([1e-6, 1, 1e6]))
def test_one_moved_point_among_thousands_is_found(index, scale):
    def cloud(moved):
        points = np.random.default_rng(0).random((5000, 2))
        points[index, 1] += moved
        figure = Figure()
        figure.add_subplot(xlim=(0, scale), ylim=(0, scale)).scatter(*(scale * points.T))
        return pack(read_figure(figure))

    (difference,) = differences(cloud(0), cloud(0.002))
    assert f"y differs in 1 of 5000 values; number {index + 1} " in difference
    assert differences(cloud(0), cloud(0.0002)) == []
