"""The layout of an assignment's notebook, in nbgrader's authoring format."""

CODE_STUB = "# Your code here"
TEXT_STUB = "*Double-click this cell and replace this sentence with your answer.*"
