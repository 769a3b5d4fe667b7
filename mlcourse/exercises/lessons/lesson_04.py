"""Checks for lesson 04, on classification metrics."""

import numpy as np
from numpy.typing import NDArray
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.metrics import confusion_matrix, precision_score, recall_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from mlcourse.exercises.answers import WRONG_VALUE, Lookalike, as_number, call, close, expect
from mlcourse.exercises.models import as_model, final_step
from mlcourse.exercises.verdict import Mistake

_ROUNDING = 0.0051  # Two decimal places are enough.


def _percentage(name: str, share: float) -> Lookalike:
    return Lookalike(
        "percentage for share",
        100 * share,
        f"`{name}` looks like a percentage. Leave it as a share between 0 and 1.",
    )


def read_a_matrix(spam_precision: object, spam_recall: object, spam_specificity: object) -> str:
    tn, fp, fn, tp = 760, 40, 80, 120
    answers = [  # The right value, that from the mirrored matrix, and that for the other class.
        ("spam_precision", spam_precision, tp / (tp + fp), tp / (tp + fn), tn / (tn + fn)),
        ("spam_recall", spam_recall, tp / (tp + fn), tp / (tp + fp), tn / (tn + fp)),
        ("spam_specificity", spam_specificity, tn / (tn + fp), tn / (tn + fn), tp / (tp + fn)),
    ]
    for name, value, right, mirrored, other_class in answers:
        expect(
            name,
            as_number(value, name),
            right,
            Lookalike(
                "rows and columns swapped",
                mirrored,
                f"`{name}` is what you get if misses and false alarms change places. Did you "
                "read the rows as predictions? Rows are true classes, so the top right cell "
                "holds the false alarms.",
            ),
            Lookalike(
                "wrong positive class",
                other_class,
                f"`{name}` is what you get if wanted mail is the positive class. Spam is class "
                "1, so its true positives are at the bottom right.",
            ),
            _percentage(name, right),
            advice="Unpack the counts with `tn, fp, fn, tp = spam_matrix.ravel()`, then ask "
            "which group of messages this metric divides by.",
            tolerance=_ROUNDING,
        )
    return (
        f"The filter clears {tn / (tn + fp):.0%} of wanted mail, yet {fp / (tp + fp):.0%} of its "
        "spam folder is wanted mail, because there is so much more of that."
    )


def other_coding(cancers_found: object) -> str:
    value = as_number(cancers_found, "cancers_found")
    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    X_train, X_test, y_train, y_test = train_test_split(
        X[["mean smoothness", "mean area"]], y, stratify=y, random_state=0
    )
    model = make_pipeline(StandardScaler(), SVC()).fit(X_train, y_train)
    y_pred = model.predict(X_test)
    right, benign = recall_score(y_test, y_pred, average=None)
    expect(
        "cancers_found",
        value,
        right,
        Lookalike(
            "wrong positive class",
            benign,
            "That is the share of benign samples that the model clears. `recall_score` looks "
            "for class 1 unless told otherwise, and here malignant is 0. Try `pos_label`.",
        ),
        Lookalike(
            "arguments swapped",
            precision_score(y_test, y_pred, pos_label=0),
            "That is the precision for malignant samples: it divides by those flagged, not by "
            "the real cancers. Did you pass the predictions first? True labels come first.",
        ),
        Lookalike(
            "scored on training rows",
            recall_score(y_train, model.predict(X_train), pos_label=0),
            "That is the recall on the training rows, which the model has already seen. "
            "Predict `cells_test`, and compare with `code_test`.",
        ),
        _percentage("cancers_found", right),
        advice="Among the test rows whose true code is 0, what share is predicted as 0?",
        tolerance=_ROUNDING,
    )
    return f"The model finds {right:.0%} of the cancers. The default would have said {benign:.0%}."


def commonest_error(written: object, read_as: object) -> str:
    pair = as_number(written, "written"), as_number(read_as, "read_as")
    if not set(pair) <= set(range(10)):
        raise Mistake(
            "not a digit",
            "`written` and `read_as` should each be a digit from 0 to 9. Did you leave a count, "
            "or a position in the flattened matrix? We need the cell's row and column.",
        )
    if pair[0] == pair[1]:
        raise Mistake(
            "diagonal cell",
            "Your two digits are the same, so that cell counts right answers. Look for the "
            "largest count off the diagonal.",
        )
    X, y = load_digits(return_X_y=True)
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, train_size=100, stratify=y, random_state=0
    )
    errors = confusion_matrix(y_test, SVC().fit(X_train, y_train).predict(X_test))
    np.fill_diagonal(errors, 0)
    row, column = map(int, pair)
    count, reverse = errors[row, column], errors[column, row]
    if count == errors.max():
        return (
            f"The model reads {row} as {column} in {count} images, and {column} as {row} in "
            f"{reverse}. Confusion need not run both ways."
        )
    if reverse == errors.max():
        raise Mistake(
            "arguments swapped",
            "You have the right two digits, the wrong way round. Did you pass the predictions "
            "first? With the true labels first, the row is the digit that was written.",
        )
    raise Mistake(
        WRONG_VALUE,
        f"The model reads {row} as {column} in {count} test images, and another error is "
        "commoner. Look for the largest count off the diagonal of the test rows' matrix.",
    )


def _f1(precision: NDArray, recall: NDArray) -> NDArray:
    return 2 * precision * recall / (precision + recall)


def macro_f1_from_matrix(macro_f1: object) -> str:
    for rows in (
        [[90, 2, 3], [25, 9, 1], [30, 2, 6]],
        [[40, 25], [1, 6]],
        [[5, 9, 0, 1], [0, 60, 2, 0], [1, 20, 7, 3], [0, 4, 0, 12]],
    ):
        counts = np.array(rows)
        support = counts.sum(axis=1)
        precision, recall = np.diag(counts) / counts.sum(axis=0), np.diag(counts) / support
        each = _f1(precision, recall)
        name = f"macro_f1(np.array({rows}))"
        expect(
            name,
            as_number(call(macro_f1, "macro_f1", counts), name),
            each.mean(),
            Lookalike(
                "averaged too early",
                _f1(precision.mean(), recall.mean()),
                "Your function gives the F1 of macro precision and macro recall, which lets one "
                "class's strength hide another's weakness. Compute each class's F1, then average.",
            ),
            Lookalike(
                "wrong average",
                np.average(each, weights=support),
                "Your function weights each class by its support, so large classes dominate. "
                "The macro average is the plain mean.",
            ),
            Lookalike(
                "wrong average",
                np.trace(counts) / counts.sum(),
                "Your function gives the micro average, which is the accuracy. Compute one F1 "
                "for each class, then take their mean.",
            ),
            advice=f"It should be {each.mean():.3f}. Divide the diagonal by the column totals "
            "for precision, and by the row totals for recall.",
            tolerance=_ROUNDING,
        )
    return "Each class has an equal say, so neglecting a small class costs as much as a large one."


def precision_from_leaflet(precision_from: object) -> str:
    cases = [(0.8, 0.95, 0.1), (0.6, 0.7, 0.4), (0.95, 0.5, 0.75), (0.99, 0.99, 0.01)]
    for recall, specificity, prevalence in cases:
        found, healthy = recall * prevalence, 1 - prevalence
        right = found / (found + (1 - specificity) * healthy)
        name = f"precision_from({recall}, {specificity}, {prevalence})"
        result = call(precision_from, "precision_from", recall, specificity, prevalence)
        expect(
            name,
            as_number(result, name),
            right,
            Lookalike(
                "prevalence ignored",
                recall / (recall + 1 - specificity),
                "Your result holds only if half of the town is ill. Recall is a share of the "
                "ill and specificity a share of the healthy: multiply each by its group's size.",
            ),
            Lookalike(
                "true negatives for false positives",
                found / (found + specificity * healthy),
                "Specificity is the share of healthy people who are cleared, but precision "
                "needs those who are flagged. Their share is `1 - specificity`.",
            ),
            advice=f"It should be {right:.3f}. Work out the true positives and the false "
            "positives in a town of 1,000 people.",
            tolerance=_ROUNDING,
        )
    return (
        f"With recall and specificity of {recall:.0%}, and a prevalence of {prevalence:.0%}, "
        f"only {right:.0%} of the people who test positive are ill."
    )


def find_the_eights(eight_finder: object) -> str:
    model = as_model(eight_finder, "eight_finder")
    svm = final_step(model)
    if not hasattr(svm, "support_vectors_"):
        raise Mistake("not an SVM", "`eight_finder` should be an `SVC`, or end in one.")
    if not close(svm.classes_.astype(float), [0, 1]):
        raise Mistake(
            "wrong target",
            "Your model's classes are not 0 and 1, so its predictions do not say whether an "
            "image is an eight. Fit it to `eight_train`.",
        )
    X, digit = load_digits(return_X_y=True)
    y = (digit == 8).astype(int)
    X_train, X_test, _, y_test = train_test_split(X, y, stratify=y, random_state=0)
    y_pred = call(model.predict, "eight_finder.predict", X_test)
    if svm.shape_fit_[0] > len(X_train) or svm.shape_fit_[0] == len(X_test):
        raise Mistake(
            "fitted on test rows",
            f"Your model learned from {svm.shape_fit_[0]} images, but there are {len(X_train)} "
            "training rows. Has it seen the test rows? Then they cannot test it. Fit it to "
            "`images_train`, or a part of that.",
        )
    _, fp, fn, tp = confusion_matrix(y_test, y_pred).ravel()
    seen = f"Your model finds {tp} of {tp + fn} eights, and its false alarms number {fp}."
    if tp < 0.9 * (tp + fn):
        raise Mistake(
            "low recall",
            f"{seen} Recall is below 0.9. Can you make a missed eight cost more during fitting? "
            "If you scale the pixels, do so in a pipeline, since the check passes raw images.",
        )
    if tp < 0.9 * (tp + fp):
        raise Mistake(
            "low precision",
            f"{seen} Precision is below 0.9. Is the boundary too stiff, or the weight on the "
            "eights too large?",
        )
    return f"{seen} Never saying eight would have had an accuracy of {1 - y_test.mean():.0%}."


CHECKS = {
    "4.1": read_a_matrix,
    "4.2": other_coding,
    "4.3": commonest_error,
    "4.4": macro_f1_from_matrix,
    "4.5": precision_from_leaflet,
    "4.6": find_the_eights,
}
