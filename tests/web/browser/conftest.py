"""The dashboard in a real Chromium. Any script error, policy violation or request to another host fails a test."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import require

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require("chromium"), args=["--disable-gpu"])


@pytest.fixture
def open_page(browser):
    """Opens a page in a browser profile of its own."""
    faults, contexts = [], []

    def open_one(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1400, "height": 900}} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda sent: re.match("http://127.0.0.1:|data:|blob:", sent.url) or faults.append(sent.url))
        return page

    yield open_one
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(open_page):
    return open_page()
