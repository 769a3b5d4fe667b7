"""The website, built as `make site` builds it."""

import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from mlcourse.exercises import catalogue
from tests.support import LESSONS, ROOT, SOLUTIONS

pytestmark = pytest.mark.browser
LESSON_03 = f"notebooks/{LESSONS[2].stem}.html"


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    built = tmp_path_factory.mktemp("site") / "html"
    subprocess.run([sys.executable, "-m", "website.build", built], cwd=ROOT, check=True)
    return built


@pytest.fixture(scope="module")
def site(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 390)])
def test_every_page(page, site, folder, serious_findings, theme, width):
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size({"width": width, "height": 850})
    findings, links, anchors = [], set(), {}
    for path in sorted(folder.rglob("*.html")):
        name = "/" + path.relative_to(folder).as_posix()
        page.goto(site + name)
        page.evaluate("window.MathJax?.startup?.promise")
        assert page.locator(".math:not(:has(mjx-container)), mjx-merror").count() == 0, name
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), name
        alts = page.locator(".cell_output img").evaluate_all("all => all.map(img => img.alt)")
        assert all(len(alt.split()) >= 5 for alt in alts), name
        links.update(page.locator("a[href]").evaluate_all("all => all.map(a => a.href)"))
        anchors[name] = page.locator("[id]").evaluate_all("all => all.map(each => each.id)")
        findings += serious_findings()
    assert findings == []
    for link in (urlsplit(unquote(link)) for link in links if link.startswith(site)):
        assert (folder / link.path[1:]).is_file(), link
        assert not link.fragment or link.fragment in anchors[link.path], link


def test_search(page, site):
    page.goto(site)
    page.get_by_role("textbox", name="Search").fill("Durbin-Watson")
    page.keyboard.press("Enter")
    expect(page.locator("#search-results")).to_contain_text("09 · ")


def test_a_lesson_can_be_worked_on_the_page(page, site):
    page.goto(f"{site}/{LESSON_03}")
    expect(page.locator("mjx-container").first).to_be_visible()
    assert page.locator("button.copybtn").count() > 10

    right = catalogue.texts("03")["question"]["3.1"]["correct"]
    asked = page.get_by_role("group", name="Question 3.1")
    expect(asked.locator(".why:visible")).to_have_count(0)
    asked.locator(f"input:not([value={right}])").first.check()
    expect(asked.locator(".why:visible")).to_contain_text("Not yet.")
    asked.locator(f"input[value={right}]").check()
    expect(asked.locator(".why:visible")).to_contain_text("Correct.")

    assert asked.locator("label .why").count() == 0

    solution = page.locator("details", has=page.get_by_text("Solution", exact=True)).first
    expect(solution.locator("pre")).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.locator("pre")).to_have_text(
        catalogue.texts("03")["exercise"]["3.1"]["solution"]
    )

    with page.expect_download() as download:
        page.get_by_role("link", name="Download this notebook").click()
    assert download.value.path().read_bytes() == LESSONS[2].read_bytes()


def test_no_assignment_solution_is_published(folder):
    pages = list((folder / "notebooks" / "assignments").iterdir())
    assert len(pages) == 2 * len(SOLUTIONS) and not list(folder.rglob("solutions"))
    for path in pages:
        text = path.read_text(encoding="utf-8")
        assert not any(sign in text for sign in ("SOLUTION", "Marking guide", "<summary>Solution"))
