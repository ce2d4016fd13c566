import re

import pytest
from playwright.sync_api import expect

from stand_ins.market import post
from tests.web.browser.support import button, firm, hold_pointer_on, let_go, panel, tickers, visit
from tests.web.support import service

pytestmark = pytest.mark.slow


def rows(page):
    """The tickers, with the divider among them."""
    return page.locator(".board tbody :is(.ticker, .divider)")


def test_the_board_is_live_and_what_the_pointer_holds_still_changes_and_says_so(page, open_market):
    market = open_market()
    with service(market.settings) as client:
        visit(page, client, "/board")
        expect(page.get_by_text("No company has been scored yet")).to_be_visible()
        market.feed([*firm(2, "MSFT"), *firm(0, "AAPL", 20), *firm(0, "F", 20)])
        market.feed([*firm(1, "AAPL", 30), *firm(0.5, "F", 30), post(3, 30, ["NVDA"])])
        expect(tickers(page)).to_have_text(["AAPL", "F", "NVDA", "MSFT"])
        expect(page.locator(".board .tag")).to_have_text(["thin", "stale"])
        expect(page.locator('[data-company="F"] .spark')).to_be_visible()

        rising = panel(page, "Rising")
        expect(rising.locator(".ticker")).to_have_text(["AAPL", "F"])
        expect(rising.locator(".story-line")).to_have_count(2)
        hold_pointer_on(page, rising.locator("a").first)
        market.feed(firm(3, "F", 30, posts=9))
        expect(rising.locator("b").last).to_contain_text("+2.")
        expect(rising.get_by_text("Order held")).to_be_visible()
        expect(rising.locator(".ticker")).to_have_text(["AAPL", "F"])
        let_go(page)
        expect(rising.locator(".ticker")).to_have_text(["F", "AAPL"])

        expect(tickers(page)).to_have_text(["F", "AAPL", "NVDA", "MSFT"])
        hold_pointer_on(page, page.locator('[data-company="AAPL"] .score'))
        market.feed(firm(3, "TSLA", 30))
        expect(tickers(page)).to_have_text(["F", "AAPL", "NVDA", "MSFT", "TSLA"])
        let_go(page)
        expect(tickers(page)).to_have_text(["TSLA", "F", "AAPL", "NVDA", "MSFT"])


def test_the_sort_and_the_watchlist_are_in_the_address_and_the_divider_follows_the_sort(page, open_market):
    market = open_market()
    market.feed([*firm(1, "AAPL"), *firm(-1, "F", posts=5), post(-3, companies=["META"])])
    divider = re.compile("Too little")
    with service(market.settings, watch=("Umicore",)) as client:
        visit(page, client, "/board")
        expect(tickers(page)).to_have_text(["UMI.BR"])
        button(page, "All").press("Enter")
        expect(rows(page)).to_have_text(["AAPL", "F", divider, "META"])
        for _ in range(2):
            button(page, "Score").press("Enter")
        page.reload()
        expect(rows(page)).to_have_text(["F", "AAPL", divider, "META"])
        button(page, "Mentions").press("Enter")
        expect(rows(page)).to_have_text(["F", "AAPL", "META"])
        page.go_back()
        expect(page.locator("th.score")).to_have_attribute("aria-sort", "ascending")

        button(page, "Watch Ford").press("Enter")
        expect(button(page, "Watch Ford")).to_have_attribute("aria-pressed", "true")
        button(page, "Watchlist").press("Enter")
        page.reload()
        expect(tickers(page)).to_have_text(["F", "UMI.BR"])


def test_enter_opens_the_company_that_the_text_names_however_fast_it_is_typed(page, filled):
    visit(page, filled)
    expect(tickers(page).filter(has_text="FBIO")).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("FB\n")
    expect(page).to_have_url(re.compile("/company/META"))
    page.go_back()
    expect(tickers(page).first).to_have_text("META")
    expect(page.get_by_label("Search companies")).to_have_value("FB")


def test_the_watchlist_and_the_sort_apply_to_a_search_and_a_wobble_is_no_move(page, open_market):
    market = open_market()
    market.feed([*firm(1, "BAC"), *firm(0.5, "RY"), *firm(0.04, "DB")])
    market.feed([*firm(0, "BAC", 20, posts=9), *firm(0.5, "RY", 20), *firm(0, "DB", 20)])
    with service(market.settings, watch=("RY", "DB", "AAPL")) as client:
        visit(page, client, "/board?q=bank")
        expect(panel(page, "Falling").locator(".ticker")).to_have_text(["BAC"])
        expect(button(page, "All")).to_have_attribute("aria-pressed", "true")
        button(page, "Mentions").press("Enter")
        expect(tickers(page).first).to_have_text("BAC")
        button(page, "Watchlist").press("Enter")
        for order in (["RY", "DB"], ["DB", "RY"]):
            button(page, "Score").press("Enter")
            expect(tickers(page)).to_have_text(order)
