"""The student's own folder: fill it, open it, and see how the work is going."""
