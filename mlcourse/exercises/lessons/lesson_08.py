"""Checks for lesson 08: naive Bayes."""

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.naive_bayes import GaussianNB

from helpers import load_iris
from mlcourse.exercises.answers import Lookalike, as_array, as_number, call, close, expect
from mlcourse.exercises.models import as_model, chosen_model, final_step
from mlcourse.exercises.verdict import Mistake

FOLDS = StratifiedKFold(n_splits=5, shuffle=True, random_state=0)
TWO_DECIMALS = 0.0051


def bayes_rule(update: object) -> str:
    cases = [
        ([0.2, 0.8], [0.9, 0.3]),
        ([0.5, 0.3, 0.2], [0.1, 0.4, 0.7]),
        ([0.1, 0.2, 0.3, 0.4], [2.5, 0.0, 1.2, 0.3]),
    ]
    for case in cases:
        priors, likelihoods = np.array(case)
        name, products = f"update({case[0]}, {case[1]})", priors * likelihoods
        expect(
            name,
            as_array(call(update, "update", priors, likelihoods), name, priors.shape),
            products / products.sum(),
            Lookalike(
                "not normalised",
                products,
                f"Your posteriors add up to {products.sum():.2f}, but one of the classes must be "
                "the true one. Divide the products by their total.",
            ),
            Lookalike(
                "prior ignored",
                likelihoods / likelihoods.sum(),
                "Your result depends on the likelihoods alone, as if all classes were equally "
                "common. Multiply each by its prior first.",
            ),
            advice="Multiply each prior by its likelihood, then divide by the sum of the products.",
            tolerance=TWO_DECIMALS,
        )
    ill, healthy = 0.01 * 0.9**2, 0.99 * 0.05**2
    return (
        f"Two independent positive tests give {ill / (ill + healthy):.0%}: updating once for "
        "each clue is exactly what naive Bayes does."
    )


def fitted_bells(flower_means: object, flower_sds: object) -> str:
    iris = load_iris()
    train, _ = train_test_split(iris, test_size=0.5, stratify=iris["species"], random_state=0)
    species = train.groupby("species")
    expect(
        "flower_means",
        as_array(flower_means, "flower_means", (3, 4)),
        species.mean(),
        Lookalike(
            "learned from test rows",
            iris.groupby("species").mean(),
            "These are the means of all the flowers, so the test rows have shaped the model. "
            "Use `X_flowers_train` and `y_flowers_train` only.",
        ),
        advice="Group the training rows by species, in alphabetical order, and take the means.",
        tolerance=TWO_DECIMALS,
    )
    sds = as_array(flower_sds, "flower_sds", (3, 4))
    ddof = 1 if close(sds, species.std(), TWO_DECIMALS) else 0  # Either divisor is sound.
    expect(
        "flower_sds",
        sds,
        species.std(ddof=ddof),
        *(
            Lookalike(
                "variance for deviation",
                species.var(ddof=divisor),
                "These are variances. A bell's width is the standard deviation, their square root.",
            )
            for divisor in (0, 1)
        ),
        advice="Take the standard deviation of the training rows within each species.",
        tolerance=TWO_DECIMALS,
    )
    return "Those 24 numbers and three priors are the whole model: it needs the flowers no more."


def prediction_by_logarithms(most_probable: object) -> str:
    def predict(*arrays: NDArray) -> float:
        return as_number(call(most_probable, "most_probable", *arrays), "most_probable(...)")

    equal, means = np.full(3, 1 / 3), np.array([[0.0, 0.0], [3.0, 0.0], [3.0, 3.0]])
    for right, row in enumerate(means + 0.2):
        if (answer := predict(row, equal, means, np.ones((3, 2)))) != right:
            raise Mistake(
                "wrong class",
                f"For a row right beside the mean of class {right}, your function returns "
                f"{answer:g}. Combine all the features into one score for each class, and return "
                "the position of the largest, counting from 0.",
            )
    # Class 0 fits one feature perfectly and the other not at all; class 1 fits both fairly.
    centres = np.array([[0.0, 4.0], [1.5, 1.5]])
    if predict(np.zeros(2), np.full(2, 0.5), centres, np.ones((2, 2))) != 1:
        raise Mistake(
            "added for multiplied",
            "Your function picks a class that suits one feature, although the other all but rules "
            "it out. Did you add the likelihoods themselves? They multiply; it is their "
            "logarithms that add.",
        )
    if predict(np.array([1.4, 0.0]), np.array([0.1, 0.8, 0.1]), means, np.ones((3, 2))) != 1:
        raise Mistake(
            "prior ignored",
            "For a row almost halfway between two classes, your function picks the one that is "
            "eight times rarer. Is the prior part of each class's score?",
        )
    # With one centre for both classes, the narrow bell is higher up to 1.57 from it.
    widths = np.array([[3.0, 1.0], [1.0, 1.0]])
    for distance, right in [(0.5, 1), (1.45, 1), (1.7, 0)]:
        if predict(np.array([distance, 0.0]), np.full(2, 0.5), np.zeros((2, 2)), widths) != right:
            raise Mistake(
                "wrong density",
                "Your function errs when two classes differ only in their widths. Compare your "
                "formula with `normal_density`: the standard deviation appears twice, once "
                "squared. If you add logarithms, do you take one of every factor?",
            )
    rng = np.random.default_rng(0)
    means = rng.normal(scale=0.5, size=(3, 1000))
    for right, row in enumerate(rng.normal(means)):
        if predict(row, equal, means, np.ones_like(means)) != right:
            raise Mistake(
                "underflow",
                "Your function works for two features but fails for a thousand. Does the product "
                "of the likelihoods become 0 for every class? Add their logarithms instead.",
            )
    # Here the likelihoods favour class 0 by a factor of 5, and the priors favour class 1 by 9.
    priors, centres = np.array([0.1, 0.9]), np.array([[0.0, 0.0], [1.8, 0.0]])
    if predict(np.zeros(2), priors, centres, np.ones((2, 2))) != 1:
        raise Mistake(
            "prior not logged",
            "The prior counts for too little in your scores. In a sum of logarithms, it must "
            "enter as `np.log(priors)` too.",
        )
    # Now the likelihoods favour class 0 by 20: more than the priors' 9, but less than 9 squared.
    if predict(np.zeros(2), priors, np.array([[0.0, 0.0], [2.45, 0.0]]), np.ones((2, 2))) != 0:
        raise Mistake(
            "prior counted twice",
            "The prior counts for too much in your scores. Does it enter once for every feature? "
            "Combine the features first, then bring in each class's prior once.",
        )
    return "Dividing by the total would not change the winner, so a prediction can skip that step."


def risk_at_another_clinic(clinic_risk: object) -> str:
    cancer = load_breast_cancer(as_frame=True)
    X = cancer.data[["worst radius", "worst texture", "worst smoothness"]]
    X_known, X_new, y_known, _ = train_test_split(X, 1 - cancer.target, random_state=0)

    def risk(priors: list[float] | None) -> NDArray:
        return GaussianNB(priors=priors).fit(X_known, y_known).predict_proba(X_new)[:, 1]

    answer = as_array(clinic_risk, "clinic_risk", (len(X_new),))
    right, here = risk([0.95, 0.05]), risk(None)
    expect(
        "clinic_risk",
        answer,
        right,
        Lookalike(
            "prior ignored",
            here,
            "These risks use the share of malignant tumours in the training rows, so they are "
            "too high for this clinic. Replace the priors.",
        ),
        Lookalike(
            "prior counted twice",
            0.05 * here / (0.05 * here + 0.95 * (1 - here)),
            "Did you multiply the output of `predict_proba` by the new priors? It is a posterior, "
            "so it already holds the old ones. Divide those out first, or replace them in the "
            "model.",
        ),
        Lookalike(
            "priors swapped",
            risk([0.05, 0.95]),
            "These risks assume that nineteen tumours in twenty are malignant. Priors go in the "
            "order of `classes_`: benign, then malignant.",
        ),
        Lookalike(
            "wrong positive class",
            1 - right,
            "These are the probabilities of being benign. Malignant is class 1, the second "
            "column of `predict_proba`.",
        ),
        Lookalike(
            "classes for probabilities",
            (right > 0.5).astype(float),
            "These are predicted classes, which hide how sure the model is. Use `predict_proba`.",
        ),
        advice="Keep the likelihoods, and replace the training priors with 0.95 and 0.05.",
        tolerance=0.015,  # Bells fitted by hand may divide by n - 1.
    )
    return (
        f"With the new prior, {(right > 0.5).sum()} of these tumours are more likely malignant "
        f"than not; with the old one, {(here > 0.5).sum()} were."
    )


def smoothed_digits(digit_model: object) -> str:
    model = chosen_model(as_model(digit_model, "digit_model"))
    bayes = final_step(model)
    if not type(bayes).__module__.startswith("sklearn.naive_bayes"):
        raise Mistake(
            "wrong model",
            f"`digit_model` ends in `{type(bayes).__name__}`. The task is to repair naive Bayes, "
            "so keep `GaussianNB` and change its setting. If this is a search, leave `refit` on.",
        )
    X, y = load_digits(return_X_y=True)
    X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
    if (n_rows := round(bayes.class_count_.sum())) != len(X_train):
        raise Mistake(
            "tuned on test rows",
            f"`digit_model` learned from {n_rows} rows, but there are {len(X_train)} training "
            "rows. Test rows that shape a model can no longer judge it. Fit on `X_digits_train`.",
        )
    accuracy = cross_val_score(model, X_train, y_train, cv=FOLDS).mean()
    if not accuracy >= 0.89:
        raise Mistake(
            "accuracy too low",
            f"Your model averages {accuracy:.3f} over the folds. A pixel with almost no variance "
            "lets one speck of ink veto a digit. Try values of `var_smoothing` a factor of ten "
            "apart, all the way up to 1.",
        )
    tested = np.mean(model.fit(X_train, y_train).predict(X_test) == y_test)
    default = GaussianNB().fit(X_train, y_train).score(X_test, y_test)
    return (
        f"On the test rows it scores {tested:.2f}, against {default:.2f} by default, now that no "
        "single pixel can veto a digit."
    )


def uncrossed_features(new_features: object) -> str:
    rng = np.random.default_rng(1)
    y, along = rng.integers(2, size=1000), rng.uniform(-2, 2, size=1000)
    X = np.column_stack([along, np.where(y == 1, along, -along)])
    X += rng.normal(scale=0.1, size=X.shape)

    features = as_array(call(new_features, "new_features", X), "new_features(X)")
    if features.shape == (len(X),):
        raise Mistake(
            "one-dimensional X",
            "Your function returns a flat array, but a model needs rows and columns, even for "
            "one feature. Use `np.column_stack([...])` or `reshape(-1, 1)`.",
        )
    features = as_array(features, "new_features(X)", (len(X), None))
    accuracy = cross_val_score(GaussianNB(), features, y, cv=FOLDS).mean()
    if not accuracy >= 0.85:
        raise Mistake(
            "accuracy too low",
            f"On your features, naive Bayes scores {accuracy:.2f}. It looks at one column at a "
            "time, so some column must differ between the classes in its mean or its spread. "
            "What combination of the two columns is near zero for one class only?",
        )
    return f"Naive Bayes now scores {accuracy:.2f}: independence is a property of the features."


CHECKS = {
    "8.1": bayes_rule,
    "8.2": fitted_bells,
    "8.3": prediction_by_logarithms,
    "8.4": risk_at_another_clinic,
    "8.5": smoothed_digits,
    "8.6": uncrossed_features,
}
