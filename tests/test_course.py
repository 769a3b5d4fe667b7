"""The course as a whole."""

import re
import shutil
import tomllib
from itertools import pairwise

from scripts.guard_trial import CHANGES, make_change
from tests.support import LESSONS, ROOT, SOLUTIONS, read


def test_lessons_link_to_their_neighbours():
    assert [path.name[:2] for path in LESSONS] == [f"{n:02}" for n in range(1, len(LESSONS) + 1)]
    for one, other in pairwise(LESSONS):
        assert re.search(rf"Next: \[[^]]+\]\({other.name}\)", read(one).cells[-1].source)
        assert re.search(rf"Previous: \[[^]]+\]\({one.name}\)", read(other).cells[-1].source)


def test_every_notebook_is_listed_and_every_student_copy_has_a_source():
    copies = sorted((ROOT / "notebooks" / "assignments").glob("*.ipynb"))
    assert [path.name for path in copies] == [path.name for path in SOLUTIONS]
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [path.name for path in LESSONS + copies if path.name not in readme] == []


def test_the_notebooks_stay_small():
    paths = [*(ROOT / "notebooks").rglob("*.ipynb"), *SOLUTIONS]
    assert sum(path.stat().st_size for path in paths) < 15_000_000


def test_each_glossary_term_is_complete_and_taught_where_it_says():
    text = (ROOT / "docs" / "glossary.md").read_text(encoding="utf-8")
    entry = (
        r"\*\*(.+)\*\* \(\[lesson \d\d\]\(\.\./notebooks/(.+)\)\)\. .+\\\nja: .+ · ko: .+ · zh: .+"
    )
    entries = re.findall(entry, text)
    assert len(entries) == len(re.findall(r"(?m)^\*\*", text)) >= 100
    assert len({term.lower() for term, _ in entries}) == len(entries)
    prose = {
        path.name: " ".join(" ".join(c.source for c in read(path).cells).lower().split())
        for path in LESSONS
    }
    missing = [term for term, name in entries if term.partition(" (")[0].lower() not in prose[name]]
    assert missing == []


def test_the_guard_trials_changes_still_apply(tmp_path):
    kinds = tomllib.loads(CHANGES.read_text(encoding="utf-8"))
    assert len(kinds["harmful"]) >= 25 and kinds["harmless"]
    for change in (kinds["harmful"] | kinds["harmless"]).values():
        make_change(change, tmp_path / "copy")
        shutil.rmtree(tmp_path / "copy")
