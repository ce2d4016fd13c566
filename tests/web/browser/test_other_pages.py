"""The page for trying a text, and the API's manual."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.browser.support import visit
from tests.web.filled import MARKUP

pytestmark = pytest.mark.slow


def test_a_text_is_scored_with_or_without_a_company_and_is_still_there_after_back(page, filled):
    visit(page, filled, "/try")
    box = page.get_by_role("textbox", name="Text")
    box.fill("Stocks &amp; bonds plunge in a terrible market")
    expect(page.locator(".overall")).to_contain_text("names no listed company")
    expect(page.locator(".overall .tag").first).to_have_text("market")
    expect(page.locator(".overall mark.down", has_text="terrible")).to_have_text("terrible")

    page.get_by_label("Read as").select_option("news")
    box.fill("Ford cuts its forecast and warns on profit")
    expect(page.locator(".post").last).to_contain_text(re.compile(r"guidanceimpact [01]\.\d\dcounts"))
    box.fill("Oak Advisors LLC Sells 3,100 Shares of Ford Motor $F")
    expect(page.locator(".post").last).to_contain_text("does not count")

    page.get_by_label("Read as").select_option("")
    box.fill(MARKUP)
    expect(page.locator(".post .text")).to_have_text(MARKUP)
    page.locator(".post").get_by_role("link", name="AAPL").click()
    page.go_back()
    expect(box).to_have_value(MARKUP)
    expect(page.locator(".post .text")).to_have_text(MARKUP)
    assert page.evaluate("window.ran") is None


def test_a_tint_never_cuts_through_a_flag_or_a_family(page, filled):
    visit(page, filled, "/try")
    words = [{"word": word, "at": at, "value": 0.2} for word, at in (("🇺", 3), ("🇸", 4), ("👩", 8))]
    marks = """async ([text, words]) => {
      const { tinted } = await import("/static/parts/words.js");
      return [...tinted(text, words).querySelectorAll("mark")].map((mark) => [mark.textContent, mark.title]);
    }"""
    family = "👨\u200d👩\u200d👧"
    assert page.evaluate(marks, [f"Go 🇺🇸 {family}", words]) == [["🇺🇸", "+0.40"], [family, "+0.20"]]


def test_the_api_manual_needs_no_internet_and_can_try_the_stream(page, filled):
    visit(page, filled, "/docs")
    page.locator(".opblock-summary-path", has_text="/api/stream").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("event: ready")
