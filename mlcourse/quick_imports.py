"""Import this before nbformat, to save over a second.

jsonschema builds a grammar for international web addresses if this optional package is there.
JupyterLab installs it, but nothing in a notebook's schema needs it.
"""

import sys

sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
