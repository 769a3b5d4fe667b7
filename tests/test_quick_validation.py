"""A warm kernel's shorter input checks must do exactly what scikit-learn's own do."""

import warnings
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.utils import _safe_indexing, shuffle
from sklearn.utils.extmath import safe_sparse_dot
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import _get_feature_names, check_array

from mlcourse.kernels.quick_validation import (
    KNOWN_RELEASES,
    check_unless_plain,
    index_unless_plain,
    multiply_unless_plain,
    names_unless_plain,
    shuffle_unless_plain,
    target_type_unless_plain,
)
from mlcourse.paths import ROOT

GRID = np.arange(-2.0, 4.0).reshape(3, 2)


def table(values=GRID, columns=("a", "b")):
    return pd.DataFrame(values, columns=list(columns))


def read_only(array):
    array.flags.writeable = False
    return array


INPUTS = {
    "floats": GRID.copy,
    "by column": lambda: np.asfortranarray(GRID),
    "every other row": lambda: GRID.copy()[::2],
    "read-only": lambda: read_only(GRID.copy()),
    "integers": lambda: GRID.astype(np.int64),
    "flags": lambda: GRID > 0,
    "narrow floats": lambda: GRID.astype(np.float32),
    "complex": lambda: GRID + 1j,
    "text": lambda: GRID.astype(str),
    "a gap": lambda: np.where(GRID == 1, np.nan, GRID),
    "infinite": lambda: np.where(GRID == 1, np.inf, GRID),
    "flat": GRID.flatten,
    "two classes": lambda: np.array([0, 5, 0]),
    "one class": lambda: np.array([True, True]),
    "fractions": lambda: np.array([0.5, 1.0]),
    "a number": lambda: np.array(1.0),
    "a cube": lambda: GRID.copy()[None],
    "no rows": lambda: GRID[:0],
    "no columns": lambda: GRID[:, :0],
    "masked": lambda: np.ma.masked_equal(GRID, 1),
    "lists": GRID.tolist,
    "table": table,
    "table built by column": lambda: table()[["a"]].assign(b=1.0),
    "table of integers": lambda: table().astype("int64"),
    "mixed table": lambda: table().astype({"a": "int64"}),
    "table with flags": lambda: table().astype({"a": bool}),
    "nullable table": lambda: table().astype("Float64"),
    "sparse table": lambda: table().astype(pd.SparseDtype(float)),
    "half sparse table": lambda: table().astype({"a": pd.SparseDtype(float)}),
    "table with a gap": lambda: table().replace(1, np.nan),
    "repeated names": lambda: table(columns="aa"),
    "numbered columns": lambda: table(columns=[0, 1]),
    "mixed names": lambda: table(columns=["a", 1]),
    "empty table": pd.DataFrame,
    "column": lambda: table()["a"],
    "column of integers": lambda: table()["a"].astype("int64"),
    "categories": lambda: table()["a"].astype("category"),
}
OPTIONS = {
    "dtype": [None, "numeric", float, int, np.float32, object, [np.float32, float], (bool,)],
    "order": [None, "C", "F"],
    "copy": [False, True],
    "force_writeable": [False, True],
    "ensure_2d": [True, False],
    "allow_nd": [False, True],
    "ensure_all_finite": [True, False, "allow-nan"],
    "ensure_non_negative": [True],
    "ensure_min_samples": [0, 3, 4],
    "ensure_min_features": [0, 2, 3],
    "accept_sparse": [False, "csr"],
}  # fmt: skip


def outcome(check, given_input, **options):
    with warnings.catch_warnings(record=True, action="always") as caught:
        try:
            result = check(given_input, **options)
            shown = repr(result)
        except Exception as error:
            return repr(error)
    facts = [type(result), shown, [str(warning.message) for warning in caught]]
    if isinstance(result, np.ndarray):
        flags = result.flags
        facts += [result.dtype, flags.writeable, flags.c_contiguous, flags.f_contiguous]
        facts.append(np.shares_memory(result, np.asarray(given_input)))
    return facts


@pytest.mark.parametrize("kind", INPUTS)
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.fixed_dictionaries({}, optional={k: st.sampled_from(v) for k, v in OPTIONS.items()}))
def test_the_same_array_warning_or_error_comes_back(kind, options):
    quick = outcome(check_unless_plain(check_array), INPUTS[kind](), **options)
    assert quick == outcome(check_array, INPUTS[kind](), **options)


@pytest.mark.parametrize("kind", INPUTS)
def test_the_same_feature_names_and_kind_of_target_come_back(kind):
    quick = outcome(target_type_unless_plain(type_of_target), INPUTS[kind]())
    assert quick == outcome(type_of_target, INPUTS[kind]())
    quick = outcome(names_unless_plain(_get_feature_names), INPUTS[kind]())
    assert quick == outcome(_get_feature_names, INPUTS[kind]())


@pytest.mark.parametrize("kind", INPUTS)
def test_the_same_rows_and_products_come_back(kind):
    picks = [[1, 0, 1], [-1], [9], [0.0], [True, False, True], ["a"], 1]
    for indices, axis in product([*picks, *map(np.array, picks), None], (0, 1, 2)):
        quick = outcome(
            index_unless_plain(_safe_indexing), INPUTS[kind](), indices=indices, axis=axis
        )
        assert quick == outcome(_safe_indexing, INPUTS[kind](), indices=indices, axis=axis)
    for b in (GRID, GRID.T, GRID[0], GRID.T[None], csr_array(GRID.T)):
        quick = outcome(multiply_unless_plain(safe_sparse_dot), INPUTS[kind](), b=b)
        assert quick == outcome(safe_sparse_dot, INPUTS[kind](), b=b)


@pytest.mark.parametrize("kind", INPUTS)
@pytest.mark.parametrize("options", [{}, {"n_samples": 1}])
def test_a_shuffle_gives_the_same_order_and_uses_the_same_random_numbers(kind, options):
    def outcomes(method):
        source = np.random.RandomState(1)
        seeds = (source, source, 2)
        return [outcome(method, INPUTS[kind](), random_state=seed, **options) for seed in seeds]

    assert outcomes(shuffle_unless_plain(shuffle)) == outcomes(shuffle)


@pytest.mark.parametrize("kind", ["floats", "integers", "table", "table built by column"])
def test_plain_input_skips_the_long_way(kind):
    check = check_unless_plain(lambda *_, **__: pytest.fail("It took the long way."))
    assert check(INPUTS[kind](), copy=True, force_writeable=True, input_name="X").shape == (3, 2)


@pytest.mark.parametrize(("name", "release"), KNOWN_RELEASES.items())
def test_the_shortcuts_were_written_for_the_locked_libraries(name, release):
    """After an upgrade they are off. Review them, then raise KNOWN_RELEASES."""
    assert f"\n{name}=={release}" in (ROOT / "requirements.lock").read_text(encoding="utf-8")
