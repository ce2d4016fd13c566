"""What the page says while something is loading, lost or no longer kept."""

import re

import pytest
from playwright.sync_api import expect

from tests.web.browser.support import button, firm, panel, tickers, visit
from tests.web.support import GLOOM, beat, service

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("path", "route", "place", "none"),
    [
        ("/?search=zzqqxx", "/api/news", ".news-panel", "No story"),
        ("/board?q=zzqqxx", r"/api/companies\?", ".companies", "No company matches"),
        ("/alerts?company=AAPL", r"/api/alerts\?.*stories", ".panel[aria-label=Alerts]", "No alerts"),
        ("/company/TSLA", "/topics", ".panel[aria-label=Topics]", "No term"),
    ],
)
def test_a_list_says_whether_it_is_loading_has_failed_or_is_empty(page, filled, path, route, place, none):
    waiting, shown = [], page.locator(place)
    page.route(re.compile(route), lambda asked: waiting.append(asked), times=1)
    with page.expect_request(re.compile(route)):
        visit(page, filled, path)
    expect(shown).to_contain_text(re.compile(r"(Loading \w+|Searching)…"))
    assert none not in shown.inner_text()
    waiting[0].fulfill(status=503, json={"detail": "The disk is on fire."})
    page.wait_for_function(
        "([text, none]) => document.querySelector(text).innerText.includes(none)", arg=[place, "fire"]
    )
    expect(shown).to_contain_text(none)
    expect(shown).not_to_contain_text("fire")


def test_a_period_past_retention_is_not_called_empty(page, open_market):
    market = open_market(mode="live", topic_retention_days=1, minute_retention_days=1)
    for day in range(6):
        market.feed(firm(1, "F", 24 * day))
    with service(market.settings) as client:
        visit(page, client, "/company/F?since=2026-03-02&until=2026-03-02")
        expect(panel(page, "Topics")).to_contain_text("The store no longer keeps topics from before 2026-03-0")
        expect(page.locator(".key")).to_contain_text("finer ones are no longer kept")


def test_an_outage_keeps_the_mark_and_time_of_the_data_and_heals_with_nothing_missed(page, open_market, redis_server):
    market = open_market(redis_server.url, mode="demo", alerts=GLOOM)
    market.feed(firm(1, "AAPL"))
    banner = page.locator("#trouble")
    with service(market.settings) as client:
        visit(page, client)
        expect(tickers(page)).to_have_text(["AAPL"])
    expect(banner).to_contain_text(re.compile("Connection lost.*from 2026-03-02 00:00 UTC"))
    market.feed(firm(-2, "F"))
    with service(market.settings, port=client.base_url.port):
        expect(tickers(page)).to_have_text(["AAPL", "F"])
        expect(page.locator(".alert .ticker")).to_have_text("F")
        expect(banner).to_be_hidden()

        redis_server.stop()
        expect(banner).to_contain_text(re.compile("The store is away.*from 2026-03-02 00:00 UTC"))
        expect(page.locator("#health")).to_contain_text("made-up")
        expect(page.locator(".board .tag")).to_have_count(0)
        redis_server.start()
        expect(banner).to_be_hidden()
        beat(market.store, "failed", detail="The key was refused.")
        expect(banner).to_contain_text("The key was refused.")


def test_only_the_right_token_is_kept_whatever_was_pasted_before_and_the_user_can_sign_out(page, filled, monkeypatch):
    monkeypatch.setenv("TICKERSTORM_SERVE_TOKEN", "sésame")
    visit(page, filled, "/static/icon.svg")
    page.evaluate("localStorage.setItem('tickerstorm.token', JSON.stringify('kept\\0before'))")
    visit(page, filled)
    field = page.get_by_label("Token", exact=True)
    for pasted, words in (("x" * 200_000, "far too long"), ("wrong", "was refused"), ("a\x1bb", "control character")):
        field.fill(pasted)
        page.keyboard.press("Enter")
        expect(page.get_by_text(words)).to_be_visible()
    field.fill("sésame")
    for key in ("Escape", "Escape", "Enter"):
        page.keyboard.press(key)
    expect(tickers(page).first).to_be_visible()
    page.reload()
    expect(tickers(page).first).to_be_visible()
    button(page, "Sign out").click()
    expect(field).to_be_visible()
    expect(tickers(page)).to_have_count(0)


def test_an_unknown_address_gives_a_page_with_a_way_on(page, filled):
    assert visit(page, filled, "/compnay/F").status == 404
    page.get_by_role("link", name="the news").click()
    expect(tickers(page).first).to_be_visible()
    visit(page, filled, "/company/100%25Umicorr%")
    expect(page.get_by_text("No such company")).to_be_visible()
