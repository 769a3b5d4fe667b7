import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

# Chromium would otherwise call its makers at every start.
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="session")
def browser():
    """The one named by CHROMIUM, or on the PATH, or else Playwright's own."""
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def page(browser):
    """A page that fails its test if it logs an error or asks another host for anything."""
    context = browser.new_context(viewport={"width": 1280, "height": 900})
    page, faults = context.new_page(), []

    def refuse(route):
        faults.append(f"request to {route.request.url}")
        route.abort()

    context.route(lambda url: not url.startswith(("http://127.0.0.1:", "file:")), refuse)
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda entry: entry.type == "error" and faults.append(entry.text))
    page.faults = faults
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def serious_findings(page):
    from axe_playwright_python.sync_playwright import Axe

    def audit():
        violations = Axe().run(page).response["violations"]
        return [
            (page.url, found["id"], [node["html"][:200] for node in found["nodes"][:3]])
            for found in violations
            if found["impact"] in ("serious", "critical")
        ]

    return audit
