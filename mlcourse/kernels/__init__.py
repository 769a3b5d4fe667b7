"""Warm, confined Jupyter kernels, shared by grading and the notebook tests."""
