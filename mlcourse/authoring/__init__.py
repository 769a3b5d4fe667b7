"""Tools for course authors: refresh the committed notebooks, and test that they hold."""
