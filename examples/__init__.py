"""Generated example classes, for the demonstration, the tests and the benchmarks."""
