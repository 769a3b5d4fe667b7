"""Read a Keras network without changing it, and without importing Keras."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlcourse.exercises.answers import as_array, wrong_type
from mlcourse.exercises.verdict import Mistake, summarise


def as_network(value: Any, name: str) -> Any:
    """A Keras model that knows the shape of its input."""
    keras = sys.modules.get("keras")  # A student who has a model has imported Keras.
    if keras is None or not isinstance(value, keras.Model):
        raise wrong_type(name, value, "a Keras model (the network, not what `fit` returns)")
    if not value.built:
        raise Mistake(
            "no input layer",
            f"`{name}` does not know how many features it takes, so it has no weights yet. "
            "Begin it with `keras.Input(shape=(n_features,))`.",
        )
    return value


def outputs(network: Any, name: str, X: NDArray) -> NDArray:
    """What the network predicts, with dropout off."""
    try:
        result = np.asarray(network(X, training=False))
    except (ValueError, TypeError) as error:
        raise Mistake(
            "wrong input size",
            f"`{name}` could not take rows of {X.shape[1]} features ({summarise(error)}). The "
            "shape in `keras.Input` is that of one row.",
        ) from None
    return as_array(result, f"{name}.predict(...)", (len(X), None))


def never_fitted(network: Any) -> bool:
    """Biases start at zero, and any training moves them."""
    biases = [weights for weights in network.trainable_weights if weights.name == "bias"]
    return bool(biases) and not any(np.asarray(bias).any() for bias in biases)


def validated_on(network: Any, losses: list[float]) -> bool:
    """Whether the last `fit` recorded one of `losses` as its last or its lowest validation loss.

    Pass the loss of the network's present weights on some rows, in each form that it might take.
    A match to six digits means that those were the validation rows. No match proves nothing.
    """
    recorded = getattr(getattr(network, "history", None), "history", {}).get("val_loss")
    if not recorded:
        return False
    kept = np.array([[recorded[-1]], [min(recorded)]])
    return bool(np.isclose(kept, losses, rtol=1e-6, atol=0).any())


def activations(network: Any) -> list[str]:
    """The activation that follows each dense layer, whether inside it or as a separate layer."""
    found: list[str] = []
    for layer in network.layers:
        kind = type(layer).__name__
        if hasattr(layer, "layers"):
            found += activations(layer)
        elif kind == "Dense":
            found.append(layer.activation.__name__)
        elif found and kind == "Activation":
            found[-1] = layer.activation.__name__
        elif found and kind in ("ReLU", "LeakyReLU", "PReLU", "ELU", "Softmax"):
            found[-1] = kind.lower()
    return found
