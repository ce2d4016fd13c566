"""The first screen."""

import re

from playwright.sync_api import expect

from stand_ins.market import headline, post
from tests.web.browser.support import PHONE, button, headlines, panel, params, posts, tickers, visit
from tests.web.filled import MARKUP
from tests.web.support import service

WARNING = "Ford cuts its forecast as warranty costs climb, and says that a second plant in Ohio will stay shut for now"
UPGRADE = "Apple upgraded to buy at Oak Securities"
OPINION = "Is Apple the best stock for the next decade?"
FORD = {"company": "F", "name": "Ford"}


def three_stories():
    return [
        headline(
            f"{WARNING}\nIt is the second cut.",
            -2,
            1,
            event="guidance",
            outlet="Wire",
            url="https://wire.example/1",
            **FORD,
        ),
        headline(WARNING, -2, 1.1, event="guidance", outlet="Daily", url="https://wire.example/1", **FORD),
        headline(UPGRADE, 1.5, 2, impact=0.35, event="analyst", outlet="Daily"),
        headline(OPINION, 0, 4, impact=0.05, outlet="Tipster"),
    ]


def test_the_news_is_ordered_filtered_and_searched_and_a_story_opens_its_posts(page, open_market):
    market = open_market()
    market.feed(three_stories())
    with service(market.settings) as client:
        visit(page, client)
        expect(headlines(page)).to_have_text([OPINION, UPGRADE, WARNING])
        warning = page.locator(".news-item").last
        expect(warning).to_contain_text(re.compile("F.*3 h.*Ford.*impact 1.00.*guidance.*(WireDaily|DailyWire)"))
        expect(warning.get_by_role("img", name="negative")).to_be_visible()
        expect(warning.locator(".outward")).to_have_attribute("href", "https://wire.example/1")
        expect(page.locator('[data-company="F"] .leading')).to_have_text(WARNING)

        button(page, "Weightiest").click()
        expect(headlines(page)).to_have_text([WARNING, UPGRADE, OPINION])
        for label, option, left in (
            ("Event", "Analyst", [UPGRADE]),
            ("Sign", "Negative", [WARNING]),
            ("Impact", "News and up", [WARNING, UPGRADE]),
            ("Source", "Bluesky", []),
        ):
            page.get_by_label(label, exact=True).select_option(label=option)
            expect(headlines(page) if left else page.get_by_text("No story passes")).to_have_count(len(left) or 1)
            expect(headlines(page)).to_have_text(left)
            button(page, "Clear").click()
        page.get_by_label("Search the news").fill('"second plant"')
        expect(headlines(page)).to_have_text([WARNING])

        headlines(page).click()
        expect(posts(page)).to_have_count(2)
        button(page, "7d").click()
        expect(page.get_by_text("One story")).to_be_hidden()
        assert params(page) == {"since": "7d"}


def test_what_came_since_the_last_visit_is_marked_even_with_an_earlier_date(page, open_market):
    market, new = open_market(), page.locator(".news-item:has(.tag.new) .headline")
    market.feed(three_stories())
    with service(market.settings) as client:
        visit(page, client)
        expect(headlines(page)).to_have_count(3)
        expect(new).to_have_count(0)
        page.goto("about:blank")
        market.feed([headline("Apple recalls chargers", -1, 3, event="recall"), post(1, 5, text=MARKUP, impact=1.0)])
        visit(page, client)
        expect(new).to_have_text([MARKUP, "Apple recalls chargers"])
        assert page.evaluate("window.ran") is None
        expect(page.locator(".news-item.decisive .headline")).to_have_text(["Apple recalls chargers", WARNING])

        button(page, "2 new · Mark as read").press("Enter")
        expect(new).to_have_count(0)
        market.feed([headline("Ford names a new chief", 0, 6, event="personnel", **FORD)])
        expect(new).to_have_text(["Ford names a new chief"])


def test_a_headline_about_two_companies_is_listed_once_for_the_one_to_which_it_matters_most(page, open_market):
    market, text = open_market(), "Apple to buy Ford for $90 billion"
    market.feed([headline(text, 0, 1, impact=0.35, event="merger"), headline(text, 2, 1, event="merger", **FORD)])
    with service(market.settings) as client:
        visit(page, client)
        expect(page.locator(".news-item .ticker")).to_have_text(["F", "AAPL"])
        expect(headlines(page)).to_have_count(1)


def test_on_a_phone_the_alert_and_the_news_come_before_the_board_and_the_alert_leads_to_its_story(
    open_page, open_market
):
    market, page = open_market(watch=("F", "AAPL")), open_page(**PHONE)
    market.feed(three_stories())
    with service(market.settings) as client:
        visit(page, client)
        alert = panel(page, "Latest alerts").locator(".alert")
        expect(alert).to_contain_text(re.compile(f"breaking news.*{WARNING}.*impact 1.00"))
        expect(alert.get_by_role("img", name="negative")).to_be_in_viewport()
        expect(alert.locator(".outward")).to_have_attribute("href", "https://wire.example/1")
        expect(headlines(page).first).to_be_in_viewport(ratio=1)
        assert tickers(page).first.bounding_box()["y"] > headlines(page).last.bounding_box()["y"]

        alert.tap()
        expect(panel(page, "The alert").locator(".story")).to_contain_text(WARNING)
        expect(posts(page)).to_have_count(2)
