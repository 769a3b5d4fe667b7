"""The course's colours, markers and figure settings."""

from numbers import Real

COLOURS = {
    "blue": "#1f6fc4",
    "red": "#d62f2f",
    "green": "#0f9670",
    "orange": "#e08a00",
    "purple": "#8452b8",
    "grey": "#767676",
    "black": "#222222",
}
COLOURS |= {
    "train": COLOURS["green"],
    "validation": COLOURS["orange"],
    "test": COLOURS["purple"],
    "baseline": COLOURS["grey"],
}

# Every class has a marker as well as a colour, for readers who cannot tell the colours apart.
_NUMBERED = [("blue", "o"), ("red", "^"), ("green", "s"), ("orange", "D"), ("purple", "v")]
_NAMED = {
    "genuine": 0,
    "counterfeit": 1,
    "benign": 0,
    "malignant": 1,
    "survived": 0,
    "died": 1,
    "slow": 0,
    "fast": 1,
    "setosa": 2,
    "versicolor": 3,
    "virginica": 4,
}


def class_style(label: object) -> dict[str, str]:
    """The colour and marker of a class, as keywords for `ax.scatter` or `ax.plot`.

    >>> class_style("counterfeit") == class_style(1) == {"color": COLOURS["red"], "marker": "^"}
    True
    """
    number = _NAMED.get(label) if isinstance(label, str) else label
    if not isinstance(number, Real) or number not in range(len(_NUMBERED)):
        raise ValueError(
            f"The class {label!r} has no course colour. Use a number from 0 to "
            f"{len(_NUMBERED) - 1}, or one of: {', '.join(_NAMED)}."
        )
    colour, marker = _NUMBERED[int(float(number))]
    return {"color": COLOURS[colour], "marker": marker}


def use_course_style() -> None:
    """Give the figures drawn from now on the course's look."""
    import matplotlib
    from cycler import cycler

    order = ["blue", "orange", "green", "purple", "red", "grey"]
    matplotlib.rcParams.update(
        {
            "figure.figsize": (6.4, 4.0),
            "figure.dpi": 100,
            "figure.facecolor": "white",
            "font.size": 10.5,
            "axes.titlesize": 11.5,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "axes.prop_cycle": cycler(color=[COLOURS[name] for name in order]),
            "axes.formatter.useoffset": False,
            "legend.framealpha": 0.9,
            "legend.fontsize": 9.5,
            "lines.linewidth": 1.8,
            "lines.markersize": 5,
        }
    )
