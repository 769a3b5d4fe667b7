"""`use_keras` changes a whole process, so the tests that let it succeed start their own."""

import json
import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from helpers import use_keras
from tests.support import ROOT

TRAIN = """
from helpers import use_keras
use_keras()
use_keras()  # Students run the first cell more than once.

import jax, keras, numpy as np
assert keras.config.backend() == "jax"
assert jax.config.jax_platforms == "cpu" == jax.default_backend()

rng = np.random.default_rng(0)
X, Y = rng.normal(size=(6, 2)), np.eye(3)[[0, 1, 2, 0, 1, 2]]
network = keras.Sequential([keras.Input((2,)), keras.layers.Dense(3, activation="softmax")])
network.compile("adam", "categorical_crossentropy", metrics=["accuracy", "mae"])
W, b = network.get_weights()
P = np.exp(X @ W + b) / np.exp(X @ W + b).sum(axis=1, keepdims=True)
history = network.fit(X, Y, verbose=0).history

# One step in 32 bits anywhere would leave an error near 1e-8.
assert abs(history["loss"][0] + np.log(P[Y == 1]).mean()) < 1e-13
assert abs(history["mae"][0] - np.abs(Y - P).mean()) < 1e-13
assert {variable.dtype for variable in network.weights} == {"float64"}
"""


def run_python(code, **environment):
    result = subprocess.run(
        [sys.executable, "-c", code],
        cwd=ROOT,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")


def test_trains_on_jax_in_64_bits_whatever_the_user_configured(tmp_path):
    pytest.importorskip("jax", reason="JAX has no wheels for this machine")
    settings = json.dumps({"backend": "tensorflow", "floatx": "float16"})
    (tmp_path / "keras.json").write_text(settings, encoding="utf-8")
    run_python(TRAIN, KERAS_HOME=str(tmp_path), KERAS_BACKEND="torch", JAX_PLATFORMS="cuda")
    assert (tmp_path / "keras.json").read_text(encoding="utf-8") == settings


def test_importing_helpers_changes_nothing():
    run_python(
        "import os, sys; before = dict(os.environ); import helpers\n"
        "assert os.environ == before and not {'keras', 'jax'} & set(sys.modules)"
    )


@pytest.mark.parametrize("package", ["keras", "jax"])
def test_a_missing_package_is_named_with_the_command_to_run(monkeypatch, package):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ModuleNotFoundError, match=f"cannot find (keras or )?{package}") as error:
        use_keras()
    for advice in ('pip install ".[keras]"', "make setup", "Intel Macs"):
        assert advice in str(error.value)


def test_keras_running_on_another_backend_asks_for_a_restart(monkeypatch):
    running = SimpleNamespace(__spec__="found", config=SimpleNamespace(backend=lambda: "torch"))
    monkeypatch.setitem(sys.modules, "keras", running)
    monkeypatch.setitem(sys.modules, "jax", SimpleNamespace(__spec__="found"))
    with pytest.raises(RuntimeError, match=r"running on 'torch'.*Restart"):
        use_keras()
