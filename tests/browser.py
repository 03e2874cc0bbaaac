"""A real browser for the page tests."""

import os
import shutil

import pytest

HOSTILE = "<img src=x onerror=alert(1)></td></table><script>alert(2)</script>\"'&amp;[red]\x1b[31m"


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the page tests need Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-quic"])


@pytest.fixture
def page(browser):
    """A tab that fails the test if its page raises, opens a dialog, breaks its policy or asks for anything."""
    tab = browser.new_page(viewport={"width": 1280, "height": 900})
    faults = []
    tab.on("pageerror", faults.append)
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))
    yield tab
    tab.close()
    assert faults == []
