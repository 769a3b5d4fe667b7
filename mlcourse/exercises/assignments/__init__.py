"""For each assignment, its questions (`aN.py`) and its hints (`aN.toml`)."""
