"""Find the usual faults in a student's set-up, each with its fix."""

import json
import platform
import shutil
import sys
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from helpers.datasets import data_checksums, data_path
from mlcourse.notebook_file import dig
from mlcourse.paths import LOCK

_REINSTALL = "In the course's folder, run `make -B setup` or `pip install -r requirements.lock`."
_ESSENTIAL = (
    "ipykernel ipywidgets jupyterlab matplotlib numpy pandas scikit-learn scipy seaborn statsmodels"
)


def _installed(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def _versions(_: Path) -> Iterator[str]:
    lines = LOCK.read_text(encoding="utf-8").splitlines()
    differing = []
    for wanted in (Requirement(line) for line in lines if line[:1].isalnum()):
        if wanted.marker is None or wanted.marker.evaluate():
            found = _installed(wanted.name)
            relevant = wanted.name in (*_ESSENTIAL.split(), "keras", "jax", "jaxlib")
            if found and relevant and found not in wanted.specifier:
                differing.append(f"{wanted.name} is {found}, not {str(wanted.specifier)[2:]}")
    differing += [f"{name} is missing" for name in _ESSENTIAL.split() if not _installed(name)]
    if differing:
        yield f"{'; '.join(differing)}. Your results may differ from the lessons'. {_REINSTALL}"


def _keras(_: Path) -> Iterator[str]:
    intel_mac = (sys.platform, platform.machine()) == ("darwin", "x86_64")
    if not intel_mac and not (_installed("keras") and _installed("jax")):
        yield f"Lessons 16 and 17 need the keras extra. {_REINSTALL}"


def _data(_: Path) -> Iterator[str]:
    try:
        names = list(data_checksums())
    except OSError as error:
        names = []
        yield str(error)
    for name in names:
        try:
            data_path(name)
        except (OSError, ValueError) as error:
            yield str(error)


def _kernels(folder: Path) -> Iterator[str]:
    from jupyter_client.kernelspec import KernelSpecManager

    specs = KernelSpecManager().get_all_specs()
    users: dict[str, list[str]] = {"python3": []}
    for path in sorted([*folder.glob("*.ipynb"), *folder.glob("assignments/*.ipynb")]):
        try:
            name = dig(json.loads(path.read_bytes()), "metadata", "kernelspec", "name")
        except (ValueError, RecursionError):
            continue  # `mlcourse status` names damaged notebooks.
        users.setdefault(str(name or "python3"), []).append(path.name)
    for name, notebooks in users.items():
        program = specs[name]["spec"]["argv"][0] if name in specs else None
        # Jupyter reads a bare "python" as the one that it runs on itself.
        if program in ("python", "python3") or (
            program and Path(shutil.which(program) or program).parent == Path(sys.executable).parent
        ):
            continue
        if name == "python3":
            yield (
                f"The kernel python3 runs {program}, not the course's Python. Run "
                f"`{sys.executable} -m ipykernel install --sys-prefix`, "
                "and open the course with `mlcourse start`."
            )
        else:
            yield (
                f"{', '.join(notebooks)}: set to the kernel {name!r}, which is not the course's. "
                "In JupyterLab choose Kernel > Change Kernel > Python 3 (ipykernel)."
            )


def _shadows(folder: Path) -> Iterator[str]:
    libraries = {
        *sys.stdlib_module_names,
        *metadata.packages_distributions(),
        "helpers",
        "mlcourse",
    }
    for place in (folder, folder / "assignments"):
        for path in [*place.glob("*.py"), *(init.parent for init in place.glob("*/__init__.py"))]:
            ours = path.resolve().parent == LOCK.parent and path.is_dir()
            if path.stem in libraries and not ours:
                yield f"{path} hides the library {path.stem} from your notebooks. Rename it."


EXAMINATIONS: dict[str, Callable[[Path], Iterator[str]]] = {
    "Library versions": _versions,
    "Keras": _keras,
    "Data files": _data,
    "Kernel": _kernels,
    "File names": _shadows,
}
