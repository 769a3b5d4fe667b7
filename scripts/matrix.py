"""`make test-matrix`: hold the committed outputs against other Pythons and other settings."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build" / "matrix"
UV = Path(sys.executable).with_name("uv")
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def nbval(python: Path | str, settings: dict[str, str], prefix: tuple[str, ...] = ()) -> str:
    """Every row runs from a folder outside the repository. Returns pytest's last line."""
    command = [
        *prefix,
        python,
        "-m",
        "pytest",
        "--nbval",
        "-n",
        "auto",
        "--dist",
        "loadscope",
        "-q",
    ]
    with tempfile.TemporaryDirectory() as elsewhere:
        done = subprocess.run(
            [*command, ROOT / "notebooks", ROOT / "solutions"],
            cwd=elsewhere,
            env=os.environ | _ONE_THREAD | settings,
            capture_output=True,
            text=True,
        )
    if done.returncode:
        print(done.stdout, done.stderr)
        done.check_returncode()
    return done.stdout.splitlines()[-1]


def on_python(version: str) -> str:
    folder = BUILD / version
    subprocess.run([UV, "venv", "-q", "--clear", "--python", version, folder], check=True)
    install = ["--compile-bytecode", "-r", "requirements.lock", "-e", "."]
    subprocess.run([UV, "pip", "install", "-q", "--python", folder, *install], check=True, cwd=ROOT)
    return nbval(folder / "bin" / "python", {})


def in_conda() -> str:
    tool = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), "micromamba")
    folder = BUILD / "conda"
    shutil.rmtree(folder, ignore_errors=True)
    create: list[str | Path] = [
        tool,
        "env",
        "create",
        "--quiet",
        "--yes",
        "--prefix",
        folder,
        "--file",
        "environment.yml",
    ]
    subprocess.run(create, check=True, cwd=ROOT, stdout=subprocess.DEVNULL)
    return nbval(folder / "bin" / "python", {})


def with_other_settings() -> str:
    """Ordinary kernels, four threads, another hash seed, time zone and locale, and no network."""
    settings = dict.fromkeys(_ONE_THREAD, "4") | {
        "MLCOURSE_KERNELS": "ordinary",
        "OMP_WAIT_POLICY": "passive",
        "PYTHONHASHSEED": "12345",
        "TZ": "Pacific/Kiritimati",
        "LC_ALL": "C",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONUTF8": "0",
    }
    # A new network namespace has only loopback, which Jupyter needs switched on.
    offline = (
        "unshare",
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        'ip link set lo up && exec "$@"',
        "-",
    )
    return nbval(sys.executable, settings, offline)


def as_an_older_processor() -> str:
    """NumPy and JAX without their wide vector instructions, which changes how sums round."""
    settings = {"NPY_ENABLE_CPU_FEATURES": "X86_V2", "XLA_FLAGS": "--xla_cpu_max_isa=SSE4_2"}
    return nbval(sys.executable, settings)


ROWS: dict[str, Callable[[], str]] = {
    **{version: partial(on_python, version) for version in ("3.11", "3.12", "3.13")},
    "conda": in_conda,
    "settings": with_other_settings,
    "processor": as_an_older_processor,
}


def main(names: list[str]) -> int:
    failed = False
    for name in names or ROWS:
        start = time.monotonic()
        try:
            outcome = ROWS[name]()
        except (subprocess.CalledProcessError, FileNotFoundError) as error:
            outcome, failed = f"FAILED: {error}", True
        print(f"{name:10} {time.monotonic() - start:4.0f} s  {outcome}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
