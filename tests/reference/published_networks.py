"""The published Keras recipes, and the data that they and their baselines share.

They were measured in Keras's usual 32-bit numbers. The lessons switch a whole process to 64 bits,
which changes the random starting weights too, so the networks train in a process of their own.
"""

import json
import os
import subprocess
import sys
import tempfile

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from helpers import load_california, load_iris, load_titanic
from tests.support import ROOT


def fill_and_scale():
    return make_pipeline(SimpleImputer(strategy="median"), StandardScaler())


def split(X, y, prepare, seed, stratify):
    X_train, X_test, y_train, y_test = train_test_split(
        X, np.asarray(y), stratify=y if stratify else None, random_state=seed
    )
    return prepare.fit_transform(X_train), prepare.transform(X_test), y_train, y_test


def iris(seed):
    table = load_iris()
    y = table.pop("species").factorize()[0]
    return split(table, y, StandardScaler(), seed, stratify=True)


def titanic(seed):
    table = load_titanic()
    encode = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())
    prepare = make_column_transformer(
        (fill_and_scale(), ["age", "fare", "parch", "pclass", "sibsp"]),
        (encode, ["sex", "embarked"]),
    )
    return split(table, table["survived"], prepare, seed, stratify=True)


def california(seed):
    table = load_california().drop(columns="ocean_proximity")
    y = table.pop("median_house_value")
    return split(table, y, fill_and_scale(), seed, stratify=False)


def _predict(X_train, y_train, X_test, widths, output, loss, dropout=0.0, **settings):
    import keras

    keras.utils.set_random_seed(0)
    hidden = inputs = keras.Input((X_train.shape[1],))
    for width in widths:
        hidden = keras.layers.Dense(width, activation="relu")(hidden)
    if dropout:
        hidden = keras.layers.Dropout(dropout)(hidden)
    network = keras.Model(inputs, keras.layers.Dense(*output)(hidden))
    network.compile("adam", loss)
    network.fit(X_train, y_train, verbose=0, **settings)
    return network.predict(X_test, batch_size=len(X_test), verbose=0)


def classifier_accuracies():
    scores = {}
    X_train, X_test, y_train, y_test = iris(0)
    design = (32, 8), (3, "softmax"), "categorical_crossentropy"
    for epochs in (20, 100):
        settings = {"epochs": epochs, "batch_size": 16, "validation_split": 0.1}
        P = _predict(X_train, np.eye(3)[y_train], X_test, *design, **settings)
        scores[f"iris, {epochs} epochs"] = np.mean(P.argmax(axis=1) == y_test)
    X_train, X_test, y_train, y_test = titanic(0)
    design = (32, 8), (1, "sigmoid"), "binary_crossentropy"
    p = _predict(X_train, y_train, X_test, *design, epochs=20, batch_size=32, validation_split=0.1)
    return scores | {"titanic": np.mean((p.ravel() > 0.5) == y_test)}


def regression_errors():
    X_train, X_test, y_train, y_test = california(0)
    mean, std = y_train.mean(), y_train.std()
    settings = {"epochs": 30, "batch_size": 128, "validation_split": 0.2}
    designs = {"tiny, dropout": ((8, 4), 0.5), "tiny": ((8, 4), 0), "wide": ((64, 32), 0)}
    errors = {}
    for name, (widths, rate) in designs.items():
        z = _predict(X_train, (y_train - mean) / std, X_test, widths, (1,), "mae", rate, **settings)
        errors[name] = np.abs(z.ravel() * std + mean - y_test).mean()
    return errors


def in_new_process(recipe):
    pytest.importorskip("jax", reason="JAX has no wheels for this machine")
    with tempfile.TemporaryDirectory() as home:
        settings = {"KERAS_BACKEND": "jax", "JAX_PLATFORMS": "cpu", "KERAS_HOME": home}
        command = [sys.executable, "-m", "tests.reference.published_networks", recipe.__name__]
        return json.loads(subprocess.check_output(command, cwd=ROOT, env=os.environ | settings))


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]]()))
