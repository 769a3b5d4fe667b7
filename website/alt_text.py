"""A Sphinx extension that gives each figure its alt text. MyST-NB takes only one for a cell."""

from typing import Any

import nbformat
from docutils import nodes

from mlcourse.authoring.cells import alt_texts


def _describe_figures(app: Any, doctree: nodes.document) -> None:
    path = app.env.doc2path(app.env.docname)
    if path.suffix == ".ipynb":
        cells = nbformat.read(path, as_version=4).cells
        texts = [text for cell in cells if cell.cell_type == "code" for text in alt_texts(cell)]
        for image, text in zip(doctree.findall(nodes.image), texts, strict=True):
            image["alt"] = text


def setup(app: Any) -> None:
    app.connect("doctree-read", _describe_figures)
