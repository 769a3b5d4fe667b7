import pytest

from mlcourse.kernels import confinement


def pytest_runtest_setup():
    if reason := confinement.unavailable():
        pytest.skip(f"Grading's tests need confinement, but {reason}")
