"""Sphinx's settings."""

from pathlib import Path

project = html_title = "mlcourse"
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx_copybutton",
    "sphinx-mathjax-offline",
    "website.alt_text",
]
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
nb_execution_mode = "off"
nb_merge_streams = True

html_theme = "furo"
html_static_path = [str(Path(__file__).with_name("static"))]
html_favicon = str(Path(__file__).with_name("static") / "icon.svg")
html_css_files = ["course.css"]
html_js_files = ["course.js"]
html_show_copyright = html_copy_source = html_use_index = html_domain_indices = False
html_theme_options = {
    "light_css_variables": {"color-link--visited": "#1a55c4", "color-foreground-muted": "#5a5c63"},
    "dark_css_variables": {"color-link--visited": "#6cb0ff", "color-foreground-muted": "#a0a5ad"},
}
pygments_style = "a11y-high-contrast-light"
pygments_dark_style = "a11y-high-contrast-dark"
copybutton_selector = "div:not(.output) > div.highlight pre"
autodoc_member_order = "bysource"
autodoc_typehints = "none"
default_role = "literal"
