"""`make notebooks` and `make test-notebooks`, on a small lesson made for the purpose."""

import copy
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from mlcourse.authoring import hygiene, quotes
from tests.support import read

pytestmark = pytest.mark.xdist_group("authoring")
PLOT = 'plt.plot([0, 1], [0, score], color="blue")\n# Figure: The line\n# rises.\nplt.show()'
SUMMARY = (
    "import statsmodels.api as sm\nprint(sm.OLS([1, 3, 2, 5] * 6, list(range(24))).fit().summary())"
)


def refresh(path):
    command = [sys.executable, "-m", "mlcourse.authoring.refresh", path.name]
    return subprocess.run(command, cwd=path.parent, capture_output=True, text=True)


@pytest.fixture(scope="module")
def lesson(tmp_path_factory):
    path = tmp_path_factory.mktemp("authoring") / "01_small.ipynb"
    cells = [
        new_code_cell('import matplotlib.pyplot as plt\nscore = 49 / 50\nprint("Ours:", score)'),
        new_markdown_cell("# Result\nWe get 98%, as in lesson 03. See [above](#Result)."),
        new_code_cell(PLOT),
        new_code_cell(SUMMARY),
        new_code_cell("1 / 0", metadata={"tags": ["raises-exception"]}),
    ]
    nbformat.write(new_notebook(cells=cells), path)
    done = refresh(path)
    assert done.returncode == 0, done.stdout + done.stderr
    return path


def test_refreshing_is_stable_and_an_edit_stays_local(lesson, tmp_path):
    notebook, path = read(lesson), tmp_path / lesson.name
    assert notebook.cells[2].outputs[0].metadata["image/png"]["alt"] == "The line rises."
    path.write_bytes(lesson.read_bytes())
    assert refresh(path).returncode == 0 and path.read_bytes() == lesson.read_bytes()
    edited = copy.deepcopy(notebook)
    edited.cells[2].source = PLOT.replace("blue", "red")
    nbformat.write(edited, path)
    refresh(path)
    assert [a == b for a, b in zip(notebook.cells, read(path).cells, strict=True)] == [
        1,
        1,
        0,
        1,
        1,
    ]


def test_a_changed_figure_fails_and_is_named(lesson, tmp_path):
    notebook = read(lesson)
    nbformat.write(notebook, tmp_path / "same.ipynb")
    notebook.cells[2].source = PLOT.replace("blue", "red")
    nbformat.write(notebook, tmp_path / "changed.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "-p", "mlcourse.authoring.nbval_plugin"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert "1 failed, 9 passed" in said and "changed.ipynb::Cell 1" in said
    assert "Figure 1: panel 1, line 1: colour was '0000ffff" in said


WARNING = new_output("stream", name="stderr", text="UserWarning: careful")


@pytest.mark.parametrize(
    ("index", "change", "fault"),
    [
        (0, {"execution_count": None}, "never executed"),
        (0, {"execution_count": 7}, "out of order"),
        (3, {"outputs": [WARNING]}, "shows a warning"),
        (4, {"metadata": {}}, "raises ZeroDivisionError but is not tagged"),
        (4, {"outputs": []}, "raises nothing"),
        (3, {"source": "open('/home/me/notes.csv')"}, "path from one machine"),
        (3, {"source": r"open(r'C:\Users\me')"}, "path from one machine"),
        (3, {"source": "# NBVAL_IGNORE_OUTPUT"}, "excused"),
        (2, {"source": "plt.show()"}, "but has 0 `# Figure"),
        (2, {"source": PLOT.replace("rises", "falls")}, "out of date"),
        (1, {"source": "98% [next](02_gone.ipynb)"}, "does not exist"),
        (1, {"source": "98% [up](#Gone)"}, "no such heading"),
        (1, {"source": "We get 97%."}, "quotes 97%"),
        (1, {"source": "We get 98%, not 0.5."}, "quotes 0.5"),
        (0, {"outputs": [new_output("stream", name="stdout", text="Ours: 0.96")]}, "has changed"),
    ],
)
def test_each_fault_is_found(lesson, index, change, fault):
    notebook = read(lesson)
    notebook.cells[index].update(change)
    (found,) = hygiene.problems(notebook, lesson)
    assert fault in found and found.startswith("cell ")


def test_a_stale_quote_does_not_move_to_another_result(lesson):
    notebook = read(lesson)
    notebook.cells[0].outputs[0].text = "Ours: 0.96\nTheirs: 0.98\n"
    quotes.tie_quotes(notebook)
    assert "quotes 98%" in next(quotes.problems(notebook))
