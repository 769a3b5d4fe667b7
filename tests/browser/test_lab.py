"""A student's first session: `make lab`, Run All, and one exercise."""

import os
import re
import shutil
import signal
import subprocess
import sys
import urllib.error
import urllib.request

import psutil
import pytest
from playwright.sync_api import expect

from mlcourse.exercises import catalogue
from mlcourse.exercises.engine import answer_names
from tests.support import LESSONS, ROOT

pytestmark = pytest.mark.browser


@pytest.fixture
def lab(tmp_path):
    """`make lab` in a folder of its own, so that the real work/ is left alone."""
    for name in ("Makefile", "student.mk", "pyproject.toml", "requirements.lock"):
        shutil.copy2(ROOT / name, tmp_path)
    env = {
        k: v for k, v in os.environ.items() if k not in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
    }
    env |= {"HOME": str(tmp_path)}
    log = tmp_path / "log"
    with log.open("w") as output:
        command = ["make", "lab", f"VENV={sys.prefix}", f"--assume-old={sys.prefix}/.ready"]
        make = subprocess.Popen(
            command,
            cwd=tmp_path,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        while not (
            address := re.search(r"(http://127.0.0.1:\d+)/lab(\?token=\w+)\s", log.read_text())
        ):
            with pytest.raises(subprocess.TimeoutExpired):
                make.wait(0.3)
        yield address[1], address[2], psutil.Process(make.pid), log
    finally:
        os.killpg(make.pid, signal.SIGTERM)
        make.wait()


def test_lesson_03(lab, page):
    address, token, make, log = lab
    page.goto(f"{address}/lab/tree/{LESSONS[2].name}{token}")
    expect(page.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible(timeout=90_000)

    server = make.children()[0]
    assert {c.laddr.ip for c in server.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
    with pytest.raises(urllib.error.HTTPError, match="403"):
        urllib.request.urlopen(f"{address}/api/contents")
    assert "nbgrader" not in page.locator("#jp-MainMenu").inner_text().lower()
    assert "formgrader" not in log.read_text()

    def menu(title, item):
        page.get_by_role("menuitem", name=title, exact=True).click()
        page.locator(".lm-Menu-itemLabel").get_by_text(item, exact=True).click()

    menu("Edit", "Clear Outputs of All Cells")
    menu("Run", "Run All Cells")
    last_question = list(catalogue.texts("03")["question"])[-1]
    expect(page.get_by_text(f"Question {last_question}.")).to_be_attached(timeout=120_000)
    assert page.locator("[data-mime-type$='stderr'], [data-mime-type$='error']").count() == 0

    page.get_by_role("tab", name="Table of Contents").click()
    page.locator(".jp-TableOfContents").get_by_text("Exercise 3.1").click()
    cell = (
        page.locator(".jp-CodeCell")
        .filter(has=page.locator(".cm-content", has_text='check("3.1")'))
        .last
    )
    starter = "\n".join(cell.locator(".cm-line").all_inner_texts()).replace('check("3.1")', "")
    expect(cell.locator(".jp-OutputArea")).to_contain_text("Not started.")

    wrong = "\n".join(f"{name} = 0.123" for name in answer_names("3.1"))
    right = catalogue.texts("03")["exercise"]["3.1"]["solution"]
    for answer, verdict in ((wrong, "Not yet."), (right, "Correct.")):
        cell.locator(".cm-content").click()
        page.keyboard.press("ControlOrMeta+a")
        page.keyboard.insert_text(f'{starter}\n{answer}\ncheck("3.1")')
        page.keyboard.press("ControlOrMeta+Enter")
        expect(cell.locator(".jp-OutputArea")).to_contain_text(verdict, timeout=30_000)
