"""The dashboard in a real Chromium. Any script error, policy violation or request to another host fails a test."""

import json
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.market import post
from tests.support import require
from tests.web.support import GLOOM, beat, service
from tickerstorm.settings import Settings

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require("chromium"))


@pytest.fixture
def page(browser):
    faults = []
    with browser.new_context(viewport={"width": 1400, "height": 900}) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda sent: re.match("http://127.0.0.1:|data:|blob:", sent.url) or faults.append(sent.url))
        yield page
    assert faults == []


def visit(page, client, path="/"):
    page.goto(str(client.base_url.join(path)))


def firm(score, company, hour=0.0, posts=3):
    return [post(score, hour, [company]) for _ in range(posts)]


def tickers(page):
    return page.locator(".board tbody .ticker")


def cell(page, company, column):
    return page.locator(f'tr[data-company="{company}"] .{column}')


def replay(cli, folder, posts):
    url = f"sqlite:///{folder / 'store.db'}"
    assert (
        cli("replay", "-", "--model", "words", "--store", url, input="\n".join(map(json.dumps, posts))).exit_code == 0
    )
    return Settings(store=url)


def test_the_board_is_live_and_rows_keep_their_places_under_the_pointer(page, open_market):
    market = open_market()
    with service(market.settings) as client:
        visit(page, client)
        expect(page.get_by_text("No company has been scored yet")).to_be_visible()
        market.feed([*firm(1, "AAPL", 30), *firm(-1, "F", 30), post(3, 30, ["NVDA"]), *firm(2, "MSFT")])
        expect(tickers(page)).to_have_text(["AAPL", "F", "NVDA", "MSFT"])
        expect(page.locator(".board .tag")).to_have_text(["thin", "stale"])
        expect(page.locator("#health")).to_contain_text("Replay of recorded posts")
        expect(cell(page, "F", "score")).to_have_text("−1.00")
        expect(cell(page, "F", "spark")).to_be_visible()

        cell(page, "AAPL", "score").hover()
        market.feed([*firm(3, "F", 30, posts=9), *firm(2.5, "TSLA", 30)])
        expect(cell(page, "F", "score")).to_have_text("+2.00")
        expect(tickers(page)).to_have_text(["AAPL", "F", "NVDA", "MSFT", "TSLA"])
        page.mouse.move(0, 0)
        expect(tickers(page)).to_have_text(["TSLA", "F", "AAPL", "NVDA", "MSFT"])


def test_sorting_searching_and_the_watchlist_work_by_keyboard(page, open_market):
    market = open_market()
    market.feed([*firm(1, "AAPL"), *firm(-1, "F", posts=5), *firm(0.5, "META")])
    with service(market.settings, watch=("Umicore",)) as client:
        visit(page, client)
        expect(tickers(page)).to_have_text(["UMI.BR"])
        page.get_by_role("button", name="All", exact=True).press("Enter")
        page.get_by_role("button", name="Mentions").press("Enter")
        expect(tickers(page)).to_have_text(["F", "AAPL", "META"])
        page.get_by_role("button", name="Watch Ford").press("Enter")
        page.get_by_role("button", name="Watchlist").press("Enter")
        page.reload()
        expect(tickers(page)).to_have_text(["F", "UMI.BR"])

        page.keyboard.press("/")
        page.keyboard.type("$FB")
        expect(tickers(page).first).to_have_text("META")
        page.keyboard.press("Enter")
        expect(page).to_have_url(re.compile("/company/META"))


def test_a_company_page_shows_its_chart_and_why_it_moved(page, cli, tmp_path):
    endings = ["today", "in Ohio", "this spring", "says the agency", "after complaints", "across Canada"]
    posts = [
        {"id": str(n), "text": f"🚚🚚 $F plunges as it recalls trucks over brakes {ending}", "author": f"a{n}"}
        | {"created_at": f"2026-03-02T1{n}:00Z", "lang": "en", "network": "x"}
        for n, ending in enumerate(endings)
    ]
    with service(replay(cli, tmp_path, posts)) as client:
        visit(page, client, "/company/Ford")
        expect(page.get_by_role("heading", level=1)).to_contain_text("Ford")
        expect(page.get_by_role("img", name=re.compile("6 mentions, 0 alerts, [1-9] event"))).to_be_visible()
        expect(page.get_by_role("region", name="Topics")).to_contain_text("brake")
        expect(page.get_by_role("region", name="Events")).to_contain_text("recall")
        shown = page.locator(".post").filter(has_text="Ohio")
        expect(shown.locator("mark.down").first).to_have_text("plunges")
        expect(shown.locator(".sum")).to_contain_text(re.compile("sentiment −.*retweet.*follower"))
        expect(shown.get_by_role("link")).to_have_attribute("href", "https://x.com/i/status/1")

        page.get_by_role("button", name="7d").click()
        page.reload()
        expect(page.get_by_role("button", name="7d")).to_have_attribute("aria-pressed", "true")
        visit(page, client, "/company/F?since=2026-03-02T09:30Z&until=2026-03-02T11:30Z")
        expect(page.locator(".post")).to_have_count(2)

        page.set_viewport_size({"width": 360, "height": 700})
        for path, ready in (("/company/F", "canvas"), ("/", ".spark"), ("/alerts", ".empty"), ("/try", ".empty")):
            visit(page, client, path)
            page.wait_for_selector(ready)
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_an_alert_reaches_the_feed_and_a_notification(page, open_market):
    market = open_market(alerts=GLOOM)
    page.context.grant_permissions(["notifications"])
    page.add_init_script(
        "Notification = new Proxy(Notification, {construct: (N, [title]) => new N(window.told = title)})"
    )
    with service(market.settings) as client:
        visit(page, client, "/alerts")
        expect(page.get_by_text("No alerts yet")).to_be_visible()
        page.get_by_role("button", name="Notifications: off").click()
        expect(page.get_by_role("button", name="Notifications: on")).to_be_visible()
        market.feed(firm(-2, "F"))
        expect(page.locator(".alert")).to_contain_text("Ford's score is -2.00")
        assert page.evaluate("window.told") == "[replay] F: gloom"
        page.locator(".alert a").click()
        expect(page.get_by_role("img", name=re.compile("1 alert"))).to_be_visible()


def test_a_lost_connection_is_obvious_and_heals_with_nothing_missed(page, open_market, redis_server):
    market = open_market(redis_server.url, alerts=GLOOM)
    market.feed(firm(1, "AAPL"))
    banner = page.locator("#trouble")
    with service(market.settings) as client:
        visit(page, client)
        expect(tickers(page)).to_have_text(["AAPL"])
    expect(banner).to_contain_text("Connection lost")
    market.feed(firm(-2, "F"))
    with service(market.settings, port=client.base_url.port):
        expect(tickers(page)).to_have_text(["AAPL", "F"])
        expect(page.locator(".alert")).to_contain_text("Ford")
        expect(banner).to_be_hidden()

        redis_server.stop()
        expect(banner).to_contain_text("The store is away")
        redis_server.start()
        expect(banner).to_be_hidden()
        beat(market.store, "failed", detail="The key was refused.")
        expect(banner).to_contain_text("The key was refused.")


def test_markup_in_a_post_is_shown_as_text(page, cli, tmp_path):
    text = '$AAPL is great <img src=x onerror="window.ran=1"><script>window.ran=1</script> </p><b>bold</b>'
    with service(replay(cli, tmp_path, [{"text": text, "author": "<i>me</i>", "lang": "en"}])) as client:
        visit(page, client, "/company/AAPL")
        expect(page.locator(".post .text")).to_have_text(text)
        expect(page.locator(".post .author")).to_have_text("<i>me</i>")
        expect(page.locator(".post :is(img, script, b, i)")).to_have_count(0)

        page.get_by_role("link", name="Try a text").click()
        page.get_by_role("textbox", name="Text").fill(text)
        expect(page.locator(".overall")).to_be_visible()
        expect(page.locator(".post .text")).to_have_text(text)
        assert page.evaluate("window.ran") is None


def test_the_token_is_asked_for_once(page, open_market, monkeypatch):
    monkeypatch.setenv("TICKERSTORM_SERVE_TOKEN", "sésame")
    market = open_market()
    market.feed([post()])
    with service(market.settings) as client:
        visit(page, client)
        for token in ("wrong", "sésame"):
            page.get_by_label("Token", exact=True).fill(token)
            page.keyboard.press("Enter")
            expect(page.get_by_text("That token was refused") if token == "wrong" else tickers(page)).to_be_visible()
        page.reload()
        expect(tickers(page)).to_have_text(["AAPL"])


def test_the_api_manual_needs_no_internet(page, open_market):
    with service(open_market().settings) as client:
        visit(page, client, "/docs")
        page.locator(".opblock-summary-path", has_text="/api/score").click()
        expect(page.get_by_text("strong iPhone sales")).to_be_visible()
