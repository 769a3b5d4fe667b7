"""Draw the README's picture: `python scripts/readme_figure.py docs/banknotes.png`."""

import sys

import helpers

helpers.use_course_style()
notes, names = helpers.load_banknotes(), ["genuine", "counterfeit"]
helpers.plot_scatter_matrix(notes, "counterfeit", names=names).savefig(sys.argv[1], dpi=64)
