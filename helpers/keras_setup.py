"""Prepare Keras for lessons 16 and 17."""

import importlib.util
import os
import sys

_QUICK_COMPILER = "--xla_cpu_use_fusion_emitters=false"


def use_keras() -> None:
    """Make Keras compute with JAX, on the CPU, in 64-bit numbers. Call it before `import keras`.

    The choice overrides `keras.json` for this Python session only. Keras normally uses 32-bit
    numbers, whose rounding differs between processors and grows during training. With 64 bits a
    seeded network gives the digits that the lessons quote.
    """
    missing = [name for name in ("keras", "jax") if importlib.util.find_spec(name) is None]
    if missing:
        raise ModuleNotFoundError(
            f"This lesson needs Keras and JAX, but Python cannot find {' or '.join(missing)}. "
            'In the course\'s source folder, run `pip install ".[keras]"` or `make setup`, then '
            "restart the kernel. JAX has no wheels for Intel Macs: there you can read this "
            "lesson's saved outputs, and run lessons 01 to 15."
        )
    if "keras" in sys.modules and (backend := sys.modules["keras"].config.backend()) != "jax":
        raise RuntimeError(
            f"Keras is already running on {backend!r}, but this lesson needs JAX. Restart the "
            "kernel, and call use_keras() before `import keras`."
        )
    os.environ["KERAS_BACKEND"] = "jax"

    import jax
    import keras

    jax.config.update("jax_platforms", "cpu")
    # The lessons' networks are so small that optimising their code costs more than it saves.
    jax.config.update("jax_disable_most_optimizations", True)
    # JAX aborts on a flag that it does not know, so this one is only for the tested series.
    flags = os.environ.get("XLA_FLAGS", "")
    if jax.__version__.startswith("0.10.") and _QUICK_COMPILER not in flags:
        os.environ["XLA_FLAGS"] = f"{_QUICK_COMPILER} {flags}".strip()
    # Recent versions of Keras round results to 32 bits unless they are told not to.
    if hasattr(keras.config, "x64_mode") and keras.config.x64_mode() == "off":
        keras.config.set_x64_mode("explicit_x64")
    # That mode alone is not enough: JAX's argmax, and so Keras's accuracy, fails on 64 bits in it.
    jax.config.update("jax_enable_x64", True)
    keras.config.set_floatx("float64")
    keras.config.set_dtype_policy("float64")
