"""The report, the answers page and the feedback pages, in a browser."""

import pytest
from playwright.sync_api import expect

from examples.students import answered, with_cell
from mlcourse.assignment_notebook import find_assignment
from tests.support import ROOT, grade, save

pytestmark = pytest.mark.browser
MARKUP = "<img src=x onerror=alert(1)>"
SHOWS_MARKUP = f"""from IPython.display import HTML, SVG, Javascript, Markdown
display(HTML("{MARKUP}"), Javascript("alert(2)"), Markdown("{MARKUP}"))
display({{"image/png": '">{MARKUP}'}}, raw=True)
print("</pre><script>alert(3)</script>")
raise ValueError("{MARKUP}")"""


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_pages_link_up_and_students_markup_stays_text(page, serious_findings, theme, tmp_path):
    written = find_assignment("a1").written[0]
    save(tmp_path / "in" / "ann.ipynb", answered("a1"))
    notebook = with_cell(answered("a1", matrix="fig = None", **{written.id: MARKUP}), SHOWS_MARKUP)
    save(tmp_path / "in" / f"{MARKUP}.ipynb", notebook)
    grade("a1", tmp_path / "in", tmp_path / "out", "--solutions", ROOT / "solutions")
    page.emulate_media(color_scheme=theme)
    page.on("dialog", lambda dialog: (page.faults.append("a script ran"), dialog.dismiss()))

    page.goto((tmp_path / "out" / "report.html").as_uri())
    expect(page.get_by_role("img", name="Students at each score")).to_be_visible()
    assert serious_findings() == []
    page.get_by_role("link", name=written.title).click()
    expect(page.locator(".guide")).to_contain_text("Marking guide")
    expect(page.locator(".typed").first).to_have_text(MARKUP)
    assert serious_findings() == []
    page.get_by_role("link", name=MARKUP).click()
    expect(page.get_by_text(f"ValueError: {MARKUP}")).to_be_visible()
    assert page.locator("script, img").count() == 0 and serious_findings() == []
    page.go_back()
    page.get_by_role("link", name="ann", exact=True).click()
    expect(page.locator(".lead")).to_contain_text("10 of 10")
    assert page.locator("img").first.evaluate("picture => picture.naturalWidth") > 300
