"""Checks for lesson 02, on scatter matrices."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_wine

from mlcourse.exercises.answers import (
    Lookalike,
    as_array,
    as_choice,
    as_labels,
    as_number,
    call,
    expect,
)
from mlcourse.exercises.drawings import as_figure
from mlcourse.exercises.scatter_panels import (
    PanelMatcher,
    colour_names,
    colours_by_class,
    read_legend,
    read_panel,
    read_panels,
)
from mlcourse.exercises.verdict import Mistake

_TUMOUR_FEATURES = ["mean radius", "mean texture", "mean smoothness"]
_NEIGHBOUR_GOAL = 150


def _wines() -> tuple[pd.DataFrame, pd.Series]:
    return load_wine(as_frame=True, return_X_y=True)


def coloured_scatter(wine_ax: object) -> str:
    wines, cultivar = _wines()
    matcher = PanelMatcher(wines, cultivar, step=0.01)
    wanted = {"alcohol", "malic_acid"}
    panels = [
        (ax, match)
        for ax in as_figure(wine_ax, "wine_ax").axes
        if (match := matcher.match(read_panel(ax))) and match.pair == wanted
    ]
    if not panels:
        raise Mistake(
            "wrong columns",
            "We found no panel with a dot for each wine's `alcohol` and `malic_acid`. Did you "
            "draw other columns, draw lines instead of dots, or use another axes than `wine_ax`?",
        )
    ax, match = next((panel for panel in panels if panel[0] is wine_ax), panels[0])
    if match.across != "alcohol":
        raise Mistake(
            "axes swapped",
            "Alcohol runs up the page, but the task wants it across. The first argument of "
            "`scatter` is the horizontal position, and the second the vertical one.",
        )
    if not match.shown.all():
        raise Mistake(
            "subset of rows",
            f"The plot shows {match.shown.sum()} of the {len(wines)} wines. Is `scatter` inside "
            "the loop, and the figure made before it, so that all cultivars share one panel?",
        )
    colours = list(colours_by_class([match], cultivar).values())
    if any(len(used) != 1 for used in colours) or len(set().union(*colours)) != len(colours):
        raise Mistake(
            "colours do not follow class",
            "The cultivars do not each have a colour of their own, so a reader cannot tell them "
            "apart. Draw one group at a time, with `class_style(cultivar)`.",
        )
    if "alcohol" not in ax.get_xlabel().lower() or "malic" not in ax.get_ylabel().lower():
        raise Mistake(
            "axes not labelled",
            "The dots are right, but the axes do not say what they measure. Name alcohol and "
            "malic acid with `wine_ax.set(xlabel=..., ylabel=...)`.",
        )
    legends = filter(None, [ax.get_legend(), *ax.figure.legends])
    entries = [entry for legend in legends for entry in read_legend(legend)]
    if len(entries) < len(colours):
        raise Mistake(
            "no legend",
            "No legend lists the three cultivars, so a reader cannot tell which colour is which. "
            "Give each group a `label`, then call `wine_ax.legend()`.",
        )
    # Entries with other names, or counted from one, are the student's own choice.
    numbered = {"".join(re.findall(r"\d+", text)): colour for text, colour in entries}
    if numbered.keys() >= {"0", "1", "2"}:
        drawn = [min(used) for used in colours]
        listed = [numbered[number] for number in "012"]
        if listed != drawn and set(listed) == set(drawn):
            raise Mistake(
                "legend mislabelled",
                "The legend gives one cultivar's colour to another, so a reader would confuse "
                "them. Did you pass it a list of names? Set each `label` inside the loop instead.",
            )
    return "Alcohol separates cultivars 0 and 1 fairly well, and malic acid helps to pick out 2."


def strongest_partner(partner: object) -> str:
    wines, _ = _wines()
    name = as_choice(partner, "partner", list(wines.columns))
    r = wines.corr()["malic_acid"].drop("malic_acid")
    if name == "malic_acid":
        raise Mistake(
            "column with itself",
            "Every column has a correlation of 1 with itself, which tells us nothing. Leave "
            "`malic_acid` out of the candidates.",
        )
    if name == r.abs().idxmax():
        return (
            f"Its correlation with malic acid is {r[name]:.2f}, while the largest positive one is "
            f"only {r.max():.2f}. The sign gives the direction, and the size the strength."
        )
    if name == r.idxmax():
        raise Mistake(
            "sign taken for strength",
            f"`{name}` has the largest positive correlation, {r[name]:.2f}. But a falling line "
            "can be as tight as a rising one. Compare the sizes without their signs.",
        )
    raise Mistake(
        "not the strongest",
        f"`{name}` has a correlation of {r[name]:.2f} with malic acid, and another feature's is "
        "further from zero. Look down the `malic_acid` column of the correlation table.",
    )


def pooled_and_within(pooled_r: object, within_r: object) -> str:
    wines, cultivar = _wines()
    x, y = wines["flavanoids"], wines["color_intensity"]
    pooled = x.corr(y)
    within = [x[cultivar == label].corr(y) for label in range(3)]
    expect(
        "pooled_r",
        as_number(pooled_r, "pooled_r"),
        pooled,
        Lookalike(
            "mean of the groups",
            np.mean(within),
            "That is the mean of the three cultivars' correlations, which ignores where the "
            "groups lie. Compute `pooled_r` from all the rows at once.",
        ),
        advice="Correlate `flavanoids` with `color_intensity`, using every wine.",
        tolerance=0.005,
    )
    if isinstance(within_r, dict):
        within_r = [within_r[key] for key in sorted(within_r, key=str)]
    expect(
        "within_r",
        as_array(within_r, "within_r", (3,)),
        within,
        Lookalike(
            "whole table in the loop",
            [pooled] * 3,
            "All three values equal the pooled one. Inside the loop, did you use the whole table "
            "instead of that cultivar's rows?",
        ),
        advice="Correlate the same two columns within each cultivar, in the order 0, 1, 2.",
        tolerance=0.005,
    )
    return (
        f"Pooled, the correlation is {pooled:.2f}, yet within each cultivar it is at least "
        f"{min(within):.2f}. Cultivar 2 has the deepest colour and the fewest flavanoids, which "
        "reverses the trend: Simpson's paradox again."
    )


def histogram_density(density_heights: object) -> str:
    wines, _ = _wines()
    for column, cuts in [("alcohol", [11, 12.5, 13, 15]), ("malic_acid", [0, 1.5, 2, 2.5, 6])]:
        values, edges = wines[column].to_numpy(), np.array(cuts)
        counts, widths = np.histogram(values, edges)[0], np.diff(edges)
        heights = call(density_heights, "density_heights", values, edges)
        if isinstance(heights, tuple) and heights and isinstance(heights[0], np.ndarray):
            raise Mistake(
                "edges returned too",
                "Your function returns more than one array. Did you return all that "
                "`np.histogram` gives? Its second part is the edges: keep only the heights.",
            )
        expect(
            "density_heights(values, edges)",
            as_array(heights, "density_heights(values, edges)", counts.shape),
            counts / len(values) / widths,
            Lookalike(
                "counts for density",
                counts,
                "Those are the counts. A bar's area, not its height, should tell how much of the "
                "data it holds. Divide by the number of values and by the bin's width.",
            ),
            *(
                Lookalike(
                    "bin widths ignored",
                    counts / len(values) / width,
                    "You treated every bin as equally wide, so a wide bin looks crowded only "
                    "because it is wide. Divide each share by the width of its own bin.",
                )
                for width in (1, widths[0], widths.mean())
            ),
            Lookalike(
                "area is not 1",
                counts / widths,
                "The shape is right, but the areas add up to the number of values instead of 1. "
                "Divide by that number too.",
            ),
            advice="Each bar's height times its width should be the share of values in its bin.",
            tolerance=0.005,
        )
    return "On the density scale, histograms with different bins or sample sizes can be compared."


def repaired_matrix(tumour_fig: object) -> str:
    tumours, target = load_breast_cancer(as_frame=True, return_X_y=True)
    malignant = 1 - target
    table = tumours[_TUMOUR_FEATURES].assign(malignant=malignant)
    matcher = PanelMatcher(table, malignant, step=1e-5)
    panels = read_panels(as_figure(tumour_fig, "tumour_fig"))
    matches = [match for match in map(matcher.match, panels) if match]
    if any("malignant" in match.pair for match in matches):
        raise Mistake(
            "target among features",
            "The column `malignant` has panels of its own, in which the classes always separate "
            "perfectly. Use it for the colours, and plot only the three measurements.",
        )
    pairs = {match.pair for match in matches if match.shown.all()}
    if len(pairs) < 3:
        raise Mistake(
            "missing pairs",
            f"We found {len(pairs)} of the 3 pairs of measurements with all {len(table)} tumours "
            "in them. Pass every row and all three measurements, and keep what the function "
            "returns in `tumour_fig`.",
        )
    names = [colour_names(used) for used in colours_by_class(matches, malignant).values()]
    if names == [{"red"}, {"blue"}]:
        raise Mistake(
            "colours swapped",
            "Benign tumours are red and malignant ones blue, so a reader would draw the opposite "
            "conclusion. Which value of `malignant` means benign? Tie each value to its colour "
            "with a dictionary.",
        )
    if names != [{"blue"}, {"red"}]:
        raise Mistake(
            "wrong colours",
            "Not every benign tumour is blue and every malignant one red. Pass a colour for each "
            "row as `c` in pandas, or `hue` and a `palette` dictionary in seaborn.",
        )
    return "Malignant tumours tend to have larger nuclei: radius separates the classes best."


def _neighbours_agreeing(points: pd.DataFrame, classes: pd.Series) -> int:
    """How many dots of a square scatter plot have a nearest dot of their own class."""
    scaled = (points / (points.max() - points.min())).to_numpy()
    distances = ((scaled[:, None] - scaled) ** 2).sum(axis=2).round(12)
    np.fill_diagonal(distances, np.inf)
    labels = classes.to_numpy()
    return int((labels[distances.argmin(axis=1)] == labels).sum())


def separating_pair(best_pair: object) -> str:
    wines, cultivar = _wines()
    wines = wines.drop(columns="flavanoids")
    names = as_labels(best_pair, "best_pair", 2).tolist()
    if "cultivar" in names:
        raise Mistake(
            "target among features",
            "`cultivar` is what we want to predict, so it cannot be one of the two measurements. "
            "Use it only to colour the dots.",
        )
    if "flavanoids" in names:
        raise Mistake(
            "column not affordable",
            "The winery cannot pay for `flavanoids`. Choose both columns from `affordable`.",
        )
    pair = [as_choice(name, f"best_pair[{i}]", list(wines.columns)) for i, name in enumerate(names)]
    if pair[0] == pair[1]:
        raise Mistake(
            "same column twice",
            "A column against itself is a straight line, and adds nothing. Name two different "
            "measurements.",
        )
    score = _neighbours_agreeing(wines[pair], cultivar)
    seen = f"In that panel, {score} of {len(wines)} wines have a nearest dot of their own cultivar"
    if score < _NEIGHBOUR_GOAL:
        raise Mistake(
            "classes overlap",
            f"{seen}, and the goal is {_NEIGHBOUR_GOAL}. See which two cultivars mix there, and "
            "look for a measurement whose histograms separate those two.",
        )
    best = max(_neighbours_agreeing(wines[list(p)], cultivar) for p in combinations(wines, 2))
    return f"{seen}; the best pair reaches {best}. In a good pair, each covers the other's gap."


CHECKS = {
    "2.1": coloured_scatter,
    "2.2": strongest_partner,
    "2.3": pooled_and_within,
    "2.4": repaired_matrix,
    "2.5": histogram_density,
    "2.6": separating_pair,
}
