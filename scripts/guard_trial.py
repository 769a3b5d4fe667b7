"""`make test-guard`: make each change in guard_changes.toml to a copy, and see who notices it."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import nbformat

from mlcourse.authoring.refresh import SANITISERS
from mlcourse.paths import NOTEBOOKS, ROOT

CHANGES = Path(__file__).with_name("guard_changes.toml")


def _replace(text: str, change: dict[str, Any]) -> str:
    if change["old"] not in text:
        raise ValueError(f"The text {change['old']!r} is gone. Update {CHANGES.name}.")
    return text.replace(change["old"], change["new"], 1)


def make_change(change: dict[str, Any], folder: Path) -> Path:
    """A folder with the other notebooks, for links, and its own helpers and data to change."""
    shutil.copytree(NOTEBOOKS, folder)
    shutil.copytree(ROOT / "helpers", folder / "helpers")
    shutil.copytree(ROOT / "data", folder / "data")
    path = next(folder.glob(f"{change['lesson']}_*.ipynb"))
    if "file" in change:
        target = folder / change["file"]
        before = hashlib.sha256(target.read_bytes()).hexdigest()
        target.write_bytes(_replace(target.read_text(encoding="utf-8"), change).encode())
        # Or the loader's checksum would catch a changed value before the notebook tests could.
        sums, after = (
            folder / "data" / "SHA256SUMS",
            hashlib.sha256(target.read_bytes()).hexdigest(),
        )
        sums.write_bytes(sums.read_bytes().replace(before.encode(), after.encode()))
    else:
        notebook = nbformat.read(path, as_version=4)
        cell = next((c for c in notebook.cells if change["old"] in c.source), notebook.cells[0])
        cell.source = _replace(cell.source, change)
        nbformat.write(notebook, path)
    return path


def _failing(paths: list[Path], scratch: Path, *options: str | Path) -> set[str]:
    report = scratch / "report.xml"
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-n", "auto"]
    command += ["--dist", "loadscope", "--rootdir", str(scratch), f"--junitxml={report}"]
    # A warm kernel has already imported the real helpers.
    env = os.environ | {"MLCOURSE_KERNELS": "ordinary"}
    subprocess.run([*command, *options, *paths], cwd=scratch, env=env, stdout=subprocess.DEVNULL)
    cases = [
        (case.attrib["classname"].partition(".")[0], case)
        for case in ElementTree.parse(report).iter("testcase")
    ]
    if {name for name, _ in cases} != {path.parent.name for path in paths}:
        raise RuntimeError("pytest did not run every changed notebook.")
    return {name for name, case in cases if case.find("failure") is not None}


def main() -> int:
    kinds = tomllib.loads(CHANGES.read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        paths = [
            make_change(c, scratch / name) for kind in kinds.values() for name, c in kind.items()
        ]
        plain = _failing(paths, scratch, "--nbval-sanitize-with", SANITISERS)
        ours = _failing(paths, scratch, "-p", "mlcourse.authoring.nbval_plugin")
    for kind, changes in kinds.items():
        for name in changes:
            seen = ["fails" if name in failing else "passes" for failing in (plain, ours)]
            print(f"{kind:9} {name:32} plain nbval {seen[0]:7} ours {seen[1]}")
    for kind, changes in kinds.items():
        print(
            f"{len(changes)} {kind}: plain nbval fails {len(plain & changes.keys())}, "
            f"we fail {len(ours & changes.keys())}"
        )
    return int(ours != kinds["harmful"].keys())


if __name__ == "__main__":
    sys.exit(main())
