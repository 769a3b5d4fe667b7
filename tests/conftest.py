import os

import pytest
from hypothesis import settings

# Test workers already use every core, and have no screen.
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("course", derandomize=True, deadline=None, database=None)
settings.load_profile("course")


@pytest.fixture(autouse=True, scope="session")
def no_screen():
    import matplotlib

    matplotlib.use("agg")
