"""`make site`: gather the committed notebooks and docs, and run Sphinx on them."""

import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
from sphinx.cmd.build import build_main

from mlcourse.paths import ROOT, course_notebooks
from website.pages import make_page

_HERE = Path(__file__).parent


def _gather(source: Path) -> None:
    """Laid out as in the repository, so that the same relative links work in both."""
    shutil.copytree(ROOT / "docs", source / "docs")
    (source / "data").mkdir()
    for name in ("data/README.md", "CHANGELOG.md", "LICENSE"):
        shutil.copy(ROOT / name, source / name)
    shutil.copy(_HERE / "helpers.rst", source)
    front = [
        path.read_text(encoding="utf-8") for path in (ROOT / "README.md", _HERE / "contents.md")
    ]
    (source / "index.md").write_text("\n".join(front), encoding="utf-8")
    for path in course_notebooks():
        notebook, page = nbformat.read(path, as_version=4), source / path.relative_to(ROOT)
        make_page(notebook, download=path.name)
        page.parent.mkdir(exist_ok=True)
        nbformat.write(notebook, page)


def build(site: Path) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        source, built = Path(scratch, "source"), Path(scratch, "html")
        _gather(source)
        options = [
            "--fail-on-warning",
            "--quiet",
            "--conf-dir",
            _HERE,
            "--doctree-dir",
            Path(scratch, "trees"),
        ]
        if failure := build_main(list(map(str, [*options, source, built]))):
            return failure
        for path in course_notebooks():
            shutil.copy(path, built / path.relative_to(ROOT))
        shutil.rmtree(site, ignore_errors=True)
        shutil.copytree(built, site)
    print(f"The website is at {site / 'index.html'}")
    return 0


if __name__ == "__main__":
    sys.exit(build(Path(sys.argv[1])))
