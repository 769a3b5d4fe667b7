"""`make bench`: each of our timings beside its peer's, in one run and on the same work."""
