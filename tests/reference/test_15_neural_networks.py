"""The backpropagation printed in lesson 15, against two independent ways to find a gradient."""

import ast

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

from tests.support import ROOT, read


@pytest.fixture(scope="module")
def lesson():
    cells = read(ROOT / "notebooks" / "15_neural_networks.ipynb").cells
    code = ast.parse("\n".join(cell.source for cell in cells if cell.cell_type == "code"))
    code.body = [node for node in code.body if isinstance(node, ast.FunctionDef)]
    namespace = {"np": np}
    exec(compile(code, "<lesson 15>", "exec"), namespace)
    return namespace


@pytest.mark.parametrize(("features", "units"), [(1, 1), (2, 5), (6, 3)])
def test_backpropagation_matches_measured_slopes(lesson, features, units):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(11, features)), np.arange(11) % 2
    params = {k: rng.normal(size=v.shape) for k, v in lesson["start"](features, units).items()}
    computed, measured = (lesson[name](params, X, y) for name in ("backward", "measured_gradient"))
    for name in params:
        np.testing.assert_allclose(computed[name], measured[name], atol=1e-8, strict=True)


def test_descent_takes_the_same_steps_as_scikit_learn(lesson):
    X, y = np.random.default_rng(0).normal(size=(20, 3)), np.arange(20) % 2
    plain_descent = {"solver": "sgd", "momentum": 0, "alpha": 0, "learning_rate_init": 0.5}
    mlp = MLPClassifier((4,), activation="tanh", random_state=0, **plain_descent)

    def params():
        (W1, w2), (b1, b2) = mlp.coefs_, mlp.intercepts_
        return {"W1": W1.copy(), "b1": b1.copy(), "w2": w2.flatten(), "b2": b2.copy()}

    mlp.partial_fit(X, y, classes=[0, 1])
    ours, _ = lesson["descend"](params(), X, y, learning_rate=0.5, epochs=10)
    for _ in range(10):
        mlp.partial_fit(X, y)
    for name, theirs in params().items():
        np.testing.assert_allclose(ours[name], theirs, atol=1e-10)
