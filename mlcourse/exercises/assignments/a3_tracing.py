"""Trace where the scores and the threshold of assignment 3 came from.

Any folds will do, so the values alone cannot show which model made them, or from which notes.
"""

import ast
import contextlib
from collections.abc import Callable, Sequence
from typing import Any
from unittest import mock

from joblib import parallel_config
from sklearn.svm import SVC

from mlcourse.exercises.replay import replay
from mlcourse.exercises.slicing import slice_for


def fault_behind_scores(cells: Sequence[str], search: Any, fault_of: Callable[[Any], str]) -> str:
    """Replay `cv_scores`, and name a fault if every SVM that scored a note had one."""
    faults, decision_function = [], SVC.decision_function

    def watch(svm: Any, X: Any) -> Any:
        faults.append(fault_of(svm))
        if not faults[-1]:
            raise RuntimeError("One sound model settles it.")
        return decision_function(svm, X)

    with (
        contextlib.suppress(Exception, SystemExit),  # A replay that stops early proves no fault.
        parallel_config(backend="sequential"),
        mock.patch.object(SVC, "decision_function", watch),
    ):
        replay(["cv_scores"], cells, None, {"search": search})
        return faults[-1] if faults and all(faults) else ""
    return ""


def threshold_reads_test_labels(cells: Sequence[str]) -> bool:
    """Whether the code that chose `threshold` read `y_test`, and neither of its proper inputs."""
    earlier = slice_for(["cv_scores", "y_test"], cells)
    read = {
        node.id
        for statement in slice_for(["threshold"], cells)
        if statement not in earlier
        for node in ast.walk(statement)
        if isinstance(node, ast.Name)
    }
    return "y_test" in read and not read & {"cv_scores", "y_train"}
