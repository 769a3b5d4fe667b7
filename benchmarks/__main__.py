import argparse
import compileall
import os
import platform

from benchmarks import grading, notebooks, plots, student
from benchmarks.timing import CORES
from mlcourse.paths import ROOT

ROWS = {
    "grading": grading.against_nbgrader,
    "regrading": grading.regrading,
    "scaling": grading.scaling,
    "loops": grading.endless_loops,
    "notebooks": notebooks.against_nbval,
    "plots": plots.against_libraries,
    "student": student.waits,
}

parser = argparse.ArgumentParser(prog="make bench BENCH=")
parser.add_argument("rows", nargs="*", help=f"any of: {', '.join(ROWS)}; all by default")
parser.add_argument("--assignments", default="a1,a2,a3,a4,a5", help="for the grading row")
parser.add_argument("--students", type=int, default=60, help="for the grading row")
parser.add_argument("--unprofiled", action="store_true", help="grade the second class instead")
options = parser.parse_args()

os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
for package in ("helpers", "mlcourse"):
    compileall.compile_dir(ROOT / package, quiet=1)
print(f"{CORES} cores, {platform.platform()}, Python {platform.python_version()}")
for name in options.rows or ROWS:
    print(f"\n== {name}", flush=True)
    if name == "grading":
        grading.against_nbgrader(
            options.assignments.split(","), options.students, options.unprofiled
        )
    else:
        ROWS[name]()  # type: ignore[operator]
