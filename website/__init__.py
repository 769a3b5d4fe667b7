"""Build the course as a website."""
