"""For each lesson, its checks (`lesson_NN.py`) and its texts (`lesson_NN.toml`)."""
