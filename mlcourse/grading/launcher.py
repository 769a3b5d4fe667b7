"""How students' kernels are started: warm and confined, or else ordinary."""

import os
from collections.abc import Iterable
from pathlib import Path

import platformdirs

from mlcourse import CourseError
from mlcourse.kernels import confinement
from mlcourse.kernels.server import WarmServer

# One thread each and a fixed hash seed give the same grade every time.
KERNEL_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "MALLOC_ARENA_MAX": "2",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "KERAS_BACKEND": "jax",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",  # Not the instructor's own.
}
# These describe the machine, not the instructor, and Python or NumPy may not run without them.
_MACHINE_SETTINGS = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def require_confinement(private: Iterable[Path]) -> None:
    if reason := confinement.unavailable():
        raise CourseError(
            f"Students' code cannot be confined here: {reason}. Grade in WSL on Windows, in a "
            "Linux container on a Mac, or on Gradescope (`mlcourse export gradescope`); "
            "docs/grading.md has the steps. If you trust every submission with all your files, "
            "add --no-sandbox."
        )
    for path in private:
        for readable in confinement.readable_paths():
            if path.resolve().is_relative_to(readable):
                raise CourseError(
                    f"{path} is inside {readable}, which students' code can read. Move it."
                )


def confined_server(assignment: str, libraries: Iterable[str], students: int = 1) -> WarmServer:
    fonts = platformdirs.user_cache_path("mlcourse") / "matplotlib"
    env = KERNEL_ENVIRONMENT | {"MPLCONFIGDIR": str(fonts), "HOME": "/nonexistent"}
    env |= {name: os.environ[name] for name in _MACHINE_SETTINGS if name in os.environ}
    checks = f"mlcourse.exercises.assignments.{assignment}"
    modules = [checks, *libraries, "mlcourse.grading.in_kernel"]
    return WarmServer(modules, env, for_many=students > 1)
