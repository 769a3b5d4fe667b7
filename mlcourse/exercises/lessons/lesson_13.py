"""Checks for lesson 13: missing values, categories, feature selection and text."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import load_diabetes
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from helpers import load_california, load_iris, load_titanic
from mlcourse.exercises.answers import (
    Lookalike,
    as_array,
    as_labels,
    as_number,
    as_table,
    call,
    close,
    expect,
)
from mlcourse.exercises.models import as_model, find_step
from mlcourse.exercises.verdict import Mistake, summarise


def find_the_codes(repaired: object) -> str:
    wanted = load_iris().drop(columns="species")
    wanted.iloc[3::17, 1] = wanted.iloc[5::13, 3] = np.nan
    table = as_table(repaired, "repaired", wanted.columns)
    if len(table) != len(wanted):
        raise Mistake(
            "rows dropped",
            f"`repaired` has {len(table)} rows instead of {len(wanted)}. A flower with one gap "
            "still has good measurements. Replace the code with `np.nan`, and keep the row.",
        )
    for column in wanted:
        values = pd.to_numeric(table[column], errors="coerce").to_numpy(float, na_value=np.nan)
        gaps = wanted[column].isna().to_numpy()
        if not close(values[~gaps], wanted[column][~gaps]):
            raise Mistake(
                "real values changed",
                f"Some real measurements in `{column}` were changed or lost. Small is not the "
                "same as impossible: replace only the exact code.",
            )
        left = table[column][gaps].dropna()
        if left.isin([0, 99.9]).any():
            raise Mistake(
                "code left in",
                f"`{column}` still holds a value that no flower could have. Look at its "
                "smallest and largest values. Did you store the result of `replace`?",
            )
        if len(left):
            raise Mistake(
                "gaps filled",
                f"The codes in `{column}` became other values, which hides them again. Use "
                "`np.nan`: imputing comes later, inside a pipeline.",
            )
    widths = wanted["sepal_width"]
    return (
        f"Just {widths.isna().sum()} coded values had raised the mean sepal width from "
        f"{widths.mean():.1f} to {widths.fillna(99.9).mean():.1f} cm, without any error message."
    )


def _age_problems() -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    passengers = load_titanic()[["pclass", "age"]]
    for seed in range(2):
        shuffled = passengers.sample(frac=1, random_state=seed)
        yield shuffled.iloc[:150], shuffled.iloc[150:300]


def _filled(source: pd.DataFrame, new: pd.DataFrame, statistic: str = "median") -> pd.Series:
    return new["age"].fillna(new["pclass"].map(source.groupby("pclass")["age"].agg(statistic)))


def ages_by_class(fill_ages: object) -> str:
    for known, new in _age_problems():
        result, name = call(fill_ages, "fill_ages", known, new), "fill_ages(known, new)"
        if isinstance(result, pd.DataFrame) and "age" in result:
            result = result["age"]
        if isinstance(result, pd.Series) and result.isna().any():
            raise Mistake(
                "gaps remain",
                f"`{name}` still has gaps. Given a Series, `fillna` matches row labels, not "
                "classes. Look up each row's median first, for example with `map`.",
            )
        from_new = (
            "The medians were learned with the help of `new`. Those are the test rows, and must "
            "not shape the recipe. Take the medians from `known` alone."
        )
        expect(
            name,
            as_array(result, name, (len(new),)),
            _filled(known, new),
            Lookalike("imputed from test rows", _filled(new, new), from_new),
            Lookalike("imputed from test rows", _filled(pd.concat([known, new]), new), from_new),
            Lookalike(
                "one median for all",
                new["age"].fillna(known["age"].median()),
                "Every gap got the same age. Group `known` by `pclass` to get one median a class.",
            ),
            Lookalike(
                "mean for median",
                _filled(known, new, "mean"),
                "You filled in each class's mean. The task asks for the median, which a few very "
                "old passengers cannot pull up.",
            ),
            advice="Keep the recorded ages and the order of the rows, and fill only the gaps.",
        )
    medians = load_titanic().groupby("pclass")["age"].median()
    return (
        f"On the whole ship the median age is {medians[1]:.0f} in first class and "
        f"{medians[3]:.0f} in third, so the class tells us a good deal about a missing age."
    )


def _has_column(table: NDArray, column: Any) -> bool:
    return any(close(candidate, column, 1e-3) for candidate in table.T)


def ready_for_an_island(house_steps: object) -> str:
    steps = as_model(house_steps, "house_steps")
    blocks = load_california()[["median_income", "total_bedrooms", "ocean_proximity"]]
    on_island = blocks["ocean_proximity"] == "ISLAND"
    mainland = blocks[~on_island]
    if any("ISLAND" in name for name in _output_names(steps)):
        raise Mistake(
            "fitted on test rows",
            "Your encoder has a column for `ISLAND`, so it has seen the rows that should be new "
            "to it. Fit on `mainland` only.",
        )
    try:
        output = steps.transform(mainland)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise Mistake(
            "cannot transform",
            f"`house_steps.transform(mainland)` stops with {summarise(error)}. It should take "
            "all three columns, and have no predicting model at its end.",
        ) from None
    if np.any(pd.isna(output.toarray() if hasattr(output, "toarray") else output)):
        raise Mistake(
            "gaps remain",
            "The output still has gaps, which most models refuse. A scaler lets NaN through, so "
            "`total_bedrooms` needs a `SimpleImputer` too.",
        )
    table = as_array(output, "house_steps.transform(mainland)", (len(mainland), None))

    for name in ("median_income", "total_bedrooms"):
        column = mainland[name].fillna(mainland[name].median())
        if _has_column(table, column):
            raise Mistake(
                "unscaled features",
                f"`{name}` comes out in its original units. Add a `StandardScaler` to the steps "
                "for numbers, so that a penalty treats the columns alike.",
            )
        # Scaling first and filling afterwards is as sound, and gives slightly other numbers.
        scaled_first = (column - mainland[name].mean()) / mainland[name].std(ddof=0)
        if not (_has_column(table, scale(column)) or _has_column(table, scaled_first)):
            raise Mistake(
                "wrong numeric column",
                f"No output column is `{name}`, filled with its median and standardised. Is it "
                "listed, with a `StandardScaler`? And the imputer's default strategy is the mean.",
            )
    categories = pd.get_dummies(mainland["ocean_proximity"], dtype=float)
    # One category may be left out, since the others imply it.
    if sum(not _has_column(table, categories[name]) for name in categories) > 1:
        raise Mistake(
            "not one-hot",
            "The categories do not each have a column of zeros and ones. Numbering them would "
            "invent an order. Send `ocean_proximity` through a `OneHotEncoder`.",
        )
    try:
        steps.transform(blocks[on_island])
    except ValueError:
        raise Mistake(
            "fails on a new category",
            "The mainland is right, but `islands` raises an error, as any new category would "
            "once the model is in use. Look at the encoder's `handle_unknown` option.",
        ) from None
    return (
        "An island gets zeros in all the category columns. That avoids an error, but a model "
        "would still know nothing about islands."
    )


def _output_names(steps: Any) -> list[str]:
    try:
        return list(steps.get_feature_names_out())
    except AttributeError:  # A step of the student's own need not name its columns.
        return []


@cache
def _study_scores() -> dict[str, float]:
    measured, progression = load_diabetes(return_X_y=True, scaled=False)
    X = np.hstack([measured[:80], np.random.default_rng(0).normal(size=(80, 300))])
    y = (progression[:80] > np.median(progression[:80])).astype(int)
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    selector = RFE(LogisticRegression(), n_features_to_select=5, step=0.2)

    def score(features: NDArray, *steps: object) -> float:
        model = make_pipeline(*steps, LogisticRegression())
        return float(cross_val_score(model, features, y, cv=folds).mean())

    chosen = selector.fit_transform(scale(X), y)
    return {
        "claimed": score(chosen),
        "claimed, rescaled": score(chosen, StandardScaler()),
        "training": LogisticRegression().fit(chosen, y).score(chosen, y),
        "honest": score(X, StandardScaler(), selector),
        "scaled first": score(scale(X), selector),
    }


def audit_a_claim(claimed_accuracy: object, honest_accuracy: object) -> str:
    claimed = as_number(claimed_accuracy, "claimed_accuracy")
    honest = as_number(honest_accuracy, "honest_accuracy")
    scores = _study_scores()
    # Scaling the five columns again inside the folds is a fair reading of the report too.
    claims = (scores["claimed"], scores["claimed, rescaled"])
    claim = min(claims, key=lambda score: abs(score - claimed))
    expect(
        "claimed_accuracy",
        claimed,
        claim,
        Lookalike(
            "scored on training rows",
            scores["training"],
            "`claimed_accuracy` is the score on the rows that the model was fitted to. The "
            "report did cross-validate its five columns: use `study_folds`.",
        ),
        advice="Follow the report: standardise all rows, run its RFE on all rows, then "
        "cross-validate on the five columns with `study_folds`.",
        tolerance=0.0051,
    )
    expect(
        "honest_accuracy",
        honest,
        scores["honest"],
        Lookalike(
            "selected before the folds",
            min(claims, key=lambda score: abs(score - honest)),
            "`honest_accuracy` is as high as the report's. Were the columns still chosen with "
            "every label? Put RFE in the pipeline, and pass all of `X_study`.",
        ),
        Lookalike(
            "scaler fitted before the split",
            scores["scaled first"],
            "RFE is inside the folds, but the scaler seems to have seen every row. It learns "
            "from data too, so make it the pipeline's first step.",
        ),
        advice="Cross-validate one pipeline of a scaler, the report's RFE and logistic "
        "regression on `X_study`, with `study_folds`.",
        tolerance=0.0051,
    )
    return (
        f"The report claims {claim:.2f}, but its method earns {scores['honest']:.2f}, "
        "where guessing gives about one half. The rest was luck that the selection had seen."
    )


def read_an_address(address_model: object) -> str:
    model = as_model(address_model, "address_model")
    listed = load_titanic().dropna(subset="home.dest")
    given, unseen = next(
        GroupKFold(3, shuffle=True, random_state=0).split(listed, groups=listed["ticket"])
    )
    texts, first_class = listed["home.dest"], (listed["pclass"] == 1).to_numpy()
    try:
        predicted = model.predict(texts.iloc[unseen])
    except (AttributeError, IndexError, KeyError, TypeError, ValueError) as error:
        raise Mistake(
            "cannot read text",
            f"Given a Series of addresses, your model's `predict` stops with {summarise(error)}. "
            "Make one pipeline that starts with a vectoriser and ends with a classifier.",
        ) from None
    predicted = as_labels(predicted, "address_model.predict(...)", len(unseen))

    vectoriser = find_step(model, CountVectorizer)
    if vectoriser is not None:
        tokens = vectoriser.build_analyzer()
        allowed = {token for text in texts.iloc[given] for token in tokens(text)}
        if not set(vectoriser.vocabulary_) <= allowed:
            raise Mistake(
                "fitted on test rows",
                "Your vocabulary has words that are not in `addresses`, so the model has seen "
                "other passengers, and our test would flatter it. Fit on `addresses` only.",
            )
    accuracy = np.mean(predicted == first_class[unseen])
    guessing = max(first_class[unseen].mean(), 1 - first_class[unseen].mean())
    seen = (
        f"On unseen passengers your accuracy is {accuracy:.2f}, and guessing gives {guessing:.2f}."
    )
    if accuracy < guessing + 0.05:
        raise Mistake(
            "too close to guessing",
            f"{seen} Is `first_class` your target? If so, the penalty may be too strong for "
            "sparse features: compare some values of `C` by cross-validation.",
        )
    return f"{seen} An address hints at wealth, so it can stand in for a column that was removed."


_SEARCHES = [
    (["Kelly, Mr. James", "Kelly, Miss. Mary", "Flynn, Mr. John"], "miss mary kelly"),
    (["New York, NY", "York, England", "London, England", "New London / New York"], "new york usa"),
]


def small_search_engine(similarities: object) -> str:
    for texts, query in _SEARCHES:
        name = "similarities(texts, query)"
        result = as_array(call(similarities, "similarities", texts, query), name).squeeze()

        def scores(vectoriser: Any, texts: list[str] = texts, query: str = query) -> NDArray:
            return (vectoriser.transform(texts) @ vectoriser.transform([query]).T).toarray().ravel()

        expect(
            name,
            as_array(result, name, (len(texts),)),
            scores(TfidfVectorizer().fit(texts)),
            Lookalike(
                "fitted on the query",
                scores(TfidfVectorizer().fit([*texts, query])),
                "The query helped to set the vocabulary and the idf, so each search would change "
                "the weights. Fit on `texts`, and only `transform` the query.",
            ),
            Lookalike(
                "counts for TF-IDF",
                scores(CountVectorizer().fit(texts)),
                "These are counts of shared words, so a common word is worth as much as a rare "
                "one. Use `TfidfVectorizer`.",
            ),
            advice="Transform the texts and the query with one fitted vectoriser, then multiply "
            "each text's row by the query's row and add up.",
            tolerance=0.0051,
        )
    return (
        "Word order plays no part: the query `miss mary kelly` fully matches `Kelly, Miss. Mary`."
    )


CHECKS = {
    "13.1": find_the_codes,
    "13.2": ages_by_class,
    "13.3": ready_for_an_island,
    "13.4": audit_a_claim,
    "13.5": read_an_address,
    "13.6": small_search_engine,
}
