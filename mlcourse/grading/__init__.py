"""Grade a class: read the submissions, run each one, score it, and write the results."""
