"""Zips that carry the course elsewhere: to students, or to Gradescope."""
