"""What real classes hand in."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from examples.students import WRITTEN_ANSWER, answered, code_cell, untouched, with_cell
from mlcourse.assignment_notebook import find_assignment
from mlcourse.grading.launcher import confined_server
from mlcourse.grading.runner import Runner
from mlcourse.grading.watchdog import Budget
from mlcourse.grading.written import written_answers
from mlcourse.kernels.quick_drawing import KNOWN_MATPLOTLIB
from mlcourse.notebook_file import parse_notebook
from mlcourse.paths import ROOT
from tests.support import grade, save

pytestmark = pytest.mark.xdist_group("accidents")
A2 = find_assignment("a2")
SPLIT = """from sklearn.model_selection import train_test_split
X, y = notes.drop(columns="counterfeit"), notes["counterfeit"]
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y)"""
FIT = """from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
scaler = StandardScaler()
X_train = scaler.fit_transform(X_train)
X_test = scaler.transform(X_test)
model = SVC()
model.fit(X_train, y_train)"""
SCORE = "predicted = model.predict(X_test)\naccuracy = (predicted == y_test).mean()"


def right(**changes):
    return answered("a2", **{"split": SPLIT, "fit": FIT, "accuracy": SCORE} | changes)


def at_end(source):
    return with_cell(right(), source, position=999)


def with_cells(change):
    return right() | {"cells": change(right()["cells"])}


FULL, WITHOUT_ACCURACY = sum(A2.points.values()), A2.points["split"] + A2.points["fit"]
LAPTOP = r'import pandas as pd; notes = pd.read_csv(r"C:\ml\Banknotes (1).csv")'
# Name: the notebook, its score, and words from its status.
CLASS = {
    "a2_banknote_svm (1)": (right(), FULL, "graded"),
    "other_kernel": (right() | {"metadata": {"kernelspec": {"name": "ir"}}}, FULL, "graded"),
    "no_metadata": (with_cells(lambda cells: [{k: c[k] for k in ("cell_type", "source")} for c in cells]), FULL, "graded"),
    "no_checks": (with_cells(lambda cells: [c for c in cells if "check-" not in c["id"]]), FULL, "graded"),
    "broken_check": (right(**{"check-fit": "assert False"}), FULL, "graded"),
    "upside_down": (with_cells(lambda cells: cells[::-1]), FULL, "graded"),
    "one_cell": (with_cells(lambda _: [code_cell("\n".join([SPLIT, "oops", FIT, SCORE]))]), FULL, "graded"),
    "installs": (right(split=f"%pip install scikit-learn\n!ls\n{SPLIT}"), FULL, "graded"),
    "timed": (right(fit=f"%%time\n{FIT}"), FULL, "graded"),
    "laptop": (with_cell(right(), LAPTOP, 3), FULL, "graded"),
    "reuses_names": (at_end("model = accuracy = X_train = None"), FULL, "graded"),
    "exits": (with_cell(right(), "exit()\nraise SystemExit"), FULL, "graded"),
    "dies": (with_cell(right(), "import os; os._exit(1)"), FULL, "cell 3 killed the kernel"),
    "dies_mid_answer": (right(fit=f"import os; os.abort()\n{FIT}"), FULL, "killed the kernel"),
    "loops": (with_cell(right(), "while True: pass"), FULL, "cell 3 ran for more than 3 seconds"),
    "sleeps": (right(fit=f"import time; time.sleep(1e6)\n{FIT}"), FULL, "ran for more than"),
    "ignores_interrupts": (at_end("import signal; signal.signal(2, signal.SIG_IGN)\nwhile True: pass"), FULL, "ran for more"),
    "asks": (with_cell(right(), "input('name?')"), FULL, "cell 3 waited for typed input"),
    "prints": (with_cell(right(), "for i in range(2_000_000): print(i)"), FULL, "cell 3 printed too much"),
    "error_in_last": (right(accuracy="accuracy = 1 / 0"), WITHOUT_ACCURACY, "ZeroDivisionError"),
    "typed": (right(accuracy="accuracy = 0.99"), WITHOUT_ACCURACY, "graded"),
    "faked_check": (right(accuracy="accuracy = 1.0", **{"check-accuracy": "3"}), WITHOUT_ACCURACY, "graded"),
    "training_rows": (right(accuracy="accuracy = model.score(X_train, y_train)"), WITHOUT_ACCURACY, "graded"),
    "untouched": (untouched("a2"), 0, "no answers found"),
    "cut_off": (json.dumps(right())[:2000], None, "cut off"),
    "empty": ("", None, "empty file"),
    "renamed_pdf": ("%PDF-1.7", None, "PDF"),
    "deep": ("[" * 200_000, None, "nested too deeply"),
    "wrong_one": (answered("a1"), None, "this is a1, not a2"),
}  # fmt: skip


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("accidents")
    for name, (notebook, _, _) in CLASS.items():
        save(folder / "in" / f"{name}.ipynb", notebook)
    save(folder / "in" / "refits.ipynb", right(accuracy=f"model.fit(X_test, y_test)\n{SCORE}"))
    return folder / "out", grade("a2", folder / "in", folder / "out", "--cell-seconds", "3")


@pytest.mark.parametrize("name", CLASS)
def test_score_and_status(results, name):
    _, score, status = CLASS[name]
    row = results[1][name]
    assert row["score"] == ("" if score is None else f"{score:g}"), row
    assert status in row["status"] and (row["status"] == "graded") == (status == "graded"), row


def test_a_model_refitted_on_the_test_rows_after_its_check_is_a_leak(results):
    assert float(results[1]["refits"]["fit"]) < A2.points["fit"]


def test_the_student_is_told_why(results):
    def page(name):
        return (results[0] / "feedback" / f"{name}.html").read_text(encoding="utf-8")

    assert "from a path on your computer" in page("laptop")
    assert "Did you type it in?" in page("typed")
    assert "training" in page("training_rows").partition("Your notebook, as we ran it")[0]


def test_unseeded_code_and_ordinary_kernels_give_the_same_result(tmp_path):
    draws = "import random, numpy as np\nprint(np.random.default_rng().random(), random.Random().random(), X_test[0], hash('a'))\nnotes.T"  # fmt: skip
    path = save(tmp_path / "ann.ipynb", at_end(draws))
    pages = []
    for options in ([], ["--cell-seconds", "31"], ["--no-sandbox"]):  # Each change regrades.
        assert grade("a2", path, tmp_path / "out", *options)["ann"]["score"] == f"{FULL:g}"
        pages.append((tmp_path / "out" / "feedback" / "ann.html").read_text(encoding="utf-8"))
    assert pages[0] == pages[1] == pages[2] and "Error" not in pages[0]


PLOTS = """import seaborn as sns
sns.pairplot(notes.iloc[:, 4:], hue="counterfeit", corner=True)
sns.relplot(notes, x="top", y="left", hue="counterfeit", col="counterfeit")
for layout in ("none", "tight", "constrained"):
    grid, axes = plt.subplots(2, 2, layout=layout)
    axes[0, 0].set(ylabel="wide ticks", ylim=(0, 12345), title="Title")
    axes[0, 1].twinx().set_ylabel("twin")
    axes[1, 1].set_xlabel("hidden", visible=False)
    grid.align_labels()
    grid.canvas.draw()
    axes[1, 0].set(xlabel="added later", ylabel="aligned")
words = plt.figure(figsize=(9, 9))
styles = [{}, {"ha": "right"}, {"va": "top"}, {"ma": "right"}, {"size": 7}, {"weight": "bold"},
    {"rotation": 40}, {"rotation": 40, "rotation_mode": "anchor"}, {"linespacing": 2},
    {"parse_math": False}, {"wrap": True}, {"wrap": True}]
for number, style in enumerate(styles):
    place = (0.2 + number % 3 * 0.35, 0.1 + number // 3 * 0.22)
    words.text(*place, "the same $x^2$ words\\nagain", bbox={"fill": False}, **style)
words.add_subplot().set_axis_off()
from matplotlib.ticker import MaxNLocator
spacings = [{}, {"nbins": 3}, {"steps": [1, 3, 10]}, {"nbins": "auto"}, {"nbins": "auto"},
    {"integer": True}, {"nbins": 1}, {"nbins": 1, "min_n_ticks": 4}]
scales, axes = plt.subplots(2, 4, figsize=(12, 5), width_ratios=[3, 3, 3, 1])
for ax, spacing in zip(axes.flat, spacings):
    ax.set_xlim(0.1, 3.3)
    ax.xaxis.set_major_locator(MaxNLocator(**spacing))
    ax.grid()
    ax.get_yticklabels()[3].set(size=15, color="red")
    ax.get_ygridlines()[4].set(color="blue", linewidth=3)
    ax.yaxis.get_major_ticks()[2].tick1line.set(marker="o", markersize=9)
with plt.rc_context({"axes.autolimit_mode": "round_numbers"}):
    axes[0, 0].get_xticklabels()
others = plt.figure()
others.add_subplot(121, projection="polar").plot([0, 2, 4], [1, 3, 2])
others.add_subplot(122, projection="3d").set(xlim=(0.1, 3.3), ylim=(0, 8.2))"""


def test_warm_and_ordinary_kernels_draw_the_same_pictures(tmp_path):
    alone = save(tmp_path / "class" / "ann.ipynb", with_cell(answered("a1"), PLOTS))
    save(tmp_path / "class" / "ben.ipynb", answered("a1"))
    pages = []
    # Only a class's warm process draws ahead. Each change of options regrades.
    for path, *options in ([alone.parent], [alone, "--cell-seconds=31"], [alone, "--no-sandbox"]):
        assert grade("a1", path, tmp_path / "out", *options)["ann"]["score"] == "10"
        pages.append((tmp_path / "out" / "feedback" / "ann.html").read_text(encoding="utf-8"))
    assert pages[0].count("data:image/png") == 9
    assert pages[0] == pages[1] == pages[2]


def test_the_drawing_shortcuts_were_written_for_the_locked_matplotlib():
    """After an upgrade they are off. Review them, then raise KNOWN_MATPLOTLIB."""
    lock = (ROOT / "requirements.lock").read_text(encoding="utf-8")
    assert "\nmatplotlib=={}.{}.".format(*KNOWN_MATPLOTLIB) in lock


@pytest.fixture(scope="module")
def server():
    server = confined_server("a2", ["sklearn.svm"])
    yield server
    server.close()


def damage(cells, accident, first, second):
    code = [i for i, cell in enumerate(cells) if cell["cell_type"] == "code"]
    index = code[first % len(code)] if code else 0
    cell, place = cells[index], second % (len(cells) + 1)
    if accident == "duplicate":
        cells.insert(max(place, index), dict(cell))
    elif accident == "move":
        cells.insert(place, cells.pop(index))
    elif accident == "split" and cell["source"] in (SPLIT, FIT, SCORE):
        lines = cell["source"].splitlines()
        cut = second % len(lines)
        halves = ("\n".join(lines[:cut]), "\n".join(lines[cut:]))
        cells[index : index + 1] = [cell | {"source": halves[0]}, code_cell(halves[1])]
    elif accident in ("markdown", "raw"):
        cell["cell_type"] = accident
    elif accident == "add":
        cells.insert(place, code_cell(["1 / 0", "print(notes.shape)", "not python!"][first % 3]))
    elif accident == "strip":
        cells[:] = [{"cell_type": c["cell_type"], "source": c["source"]} for c in cells]
    elif accident == "delete check" and cell["source"].startswith("check("):
        del cells[index]


ACCIDENTS = ["duplicate", "move", "split", "markdown", "raw", "add", "strip", "delete check"]
accidents = st.lists(
    st.tuples(st.sampled_from(ACCIDENTS), st.integers(0, 40), st.integers(0, 40)),
    min_size=1,
    max_size=5,
)


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(accidents, st.integers(0, 2**31))
def test_cell_accidents_never_lower_a_right_answer(server, happened, seed):
    notebook = right()
    for accident in happened:
        damage(notebook["cells"], *accident)
    cells = parse_notebook(json.dumps(notebook).encode())
    verdicts = Runner(A2, server, Budget(), seed).grade(cells).verdicts
    assert [verdict.state for verdict in verdicts.values()] == ["correct"] * 3, verdicts


@given(accidents)
def test_cell_accidents_never_lose_a_written_answer(happened):
    notebook = right()
    for accident in happened:
        damage(notebook["cells"], *accident)
    found = written_answers(parse_notebook(json.dumps(notebook).encode()), A2)
    assert found and all(WRITTEN_ANSWER in answer for answer in found.values())
