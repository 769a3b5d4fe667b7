"""`make notebooks`: re-execute notebooks, regenerate student copies, and save them stably."""

import base64
import io
import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode
from nbval.plugin import coalesce_streams, get_sanitize_patterns
from PIL import Image

from mlcourse.authoring import hygiene
from mlcourse.authoring.cells import alt_texts, pictures
from mlcourse.authoring.quotes import tie_quotes
from mlcourse.authoring.student_copy import student_copy
from mlcourse.kernels.provisioner import use_warm_kernels

SANITISERS = Path(__file__).with_name("sanitize.cfg")
START_RECORDING = "__import__('mlcourse.authoring.recording', fromlist=['']).start(pictures={})"
_METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def _execute(notebook: NotebookNode, folder: Path) -> None:
    client = NotebookClient(notebook, record_timing=False, store_widget_state=False, timeout=600)
    with client.setup_kernel(cwd=str(folder), cleanup_kc=True):
        assert client.kc
        client.kc.execute(START_RECORDING.format(True), silent=True)
        for index, cell in enumerate(notebook.cells):
            client.execute_cell(cell, index, execution_count=client.code_cells_executed + 1)


def _smaller(png: str) -> str:
    """A palette of 256 colours looks the same in a plot, at a third of the size."""
    picture = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")
    packed = io.BytesIO()
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(packed, "png")
    return base64.b64encode(packed.getvalue()).decode()


def _timeless(outputs: list[NotebookNode]) -> str:
    text = json.dumps(outputs, sort_keys=True)
    for pattern, replacement in get_sanitize_patterns(SANITISERS.read_text(encoding="ascii")):
        text = re.sub(pattern, replacement, text)
    return text


def _tidy(cell: NotebookNode, stored: list[NotebookNode]) -> None:
    cell.outputs = coalesce_streams(cell.outputs)
    for output in cell.outputs:
        # A widget's id is random, and means nothing once its kernel has gone.
        output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    for output in pictures(cell):
        output.data["image/png"] = _smaller(output.data["image/png"])
    for output, text in zip(pictures(cell), alt_texts(cell), strict=False):
        output.metadata["image/png"] = {"alt": text}
    if _timeless(cell.outputs) == _timeless(stored):
        cell.outputs = stored


def _refresh(notebook: NotebookNode, path: Path) -> list[str]:
    stored = [list(cell.get("outputs", [])) for cell in notebook.cells]
    notebook.metadata = nbformat.from_dict(_METADATA)
    try:
        _execute(notebook, path.parent)
    except CellExecutionError as error:
        return [f"{path}: {error}"]
    for cell, outputs in zip(notebook.cells, stored, strict=True):
        # The id lets the grader find an answer cell that has lost its metadata.
        cell.id = cell.metadata.get("nbgrader", {}).get("grade_id", cell.id)
        if cell.cell_type == "code":
            _tidy(cell, outputs)
    tie_quotes(notebook)
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    return [f"{path}: {problem}" for problem in hygiene.problems(notebook, path)]


def refresh(path: Path) -> list[str]:
    """Refresh a lesson, or a solution and its student copy. Returns what is wrong with them."""
    notebook = nbformat.read(path, as_version=4)
    found = _refresh(notebook, path)
    if path.parent.name == "solutions":
        target = path.parent.parent / "notebooks" / "assignments" / path.name
        found += _refresh(student_copy(notebook), target)
    return found


def main(arguments: list[str]) -> int:
    paths = [
        notebook
        for path in map(Path, arguments)
        for notebook in (sorted(path.glob("*.ipynb")) if path.is_dir() else [path])
    ]
    use_warm_kernels()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = [problem for problems in pool.map(refresh, paths) for problem in problems]
    print(*found, f"Refreshed {len(paths)} notebook(s); {len(found)} problem(s).", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
