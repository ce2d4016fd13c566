import re

import pytest
import redis
from playwright.sync_api import expect

from stand_ins.market import headline
from tests.web.browser.support import PHONE, button, chart, firm, hold_pointer_on, panel, posts, visit
from tests.web.support import GLOOM, service

pytestmark = pytest.mark.slow

NOTE_NOTIFICATIONS = """told = [];
Notification = new Proxy(Notification, {construct: (_, [title, { body }]) => (told.push([title, body]), {})})"""


@pytest.mark.parametrize("device", [{}, PHONE], ids=["desktop", "phone"])
def test_one_click_on_a_past_alert_shows_what_happened_then(open_page, filled, device):
    page = open_page(**device)
    visit(page, filled)
    page.locator(".alert", has_text="recalls 400,000 trucks").click()

    card = panel(page, "The alert")
    expect(card).to_contain_text("Fires when score goes below −1.00")
    expect(card.locator(".story")).to_contain_text("recalls 400,000 trucks")
    expect(card.locator(".story")).to_be_in_viewport(ratio=1)
    expect(page.locator(".head")).to_contain_text("At the alert, 2026-02-02")
    expect(page.locator(".figures dd").first).to_contain_text("−")
    expect(chart(page)).to_have_attribute("aria-label", re.compile("Score, price and volume: 18 mentions, 1 alert"))
    expect(posts(page).first).to_contain_text("2026-02-02")
    expect(posts(page).filter(has_text="2026-03-02")).to_have_count(0)


def test_the_rules_on_show_are_those_of_the_writer(page, filled):
    visit(page, filled, "/alerts")
    expect(panel(page, "Rules").locator("li")).to_have_text([re.compile("Gloomfixed.*at least 3 in 6 h")])
    expect(page.get_by_role("switch")).to_be_disabled()


def test_alerts_page_to_their_end_and_new_ones_wait_with_a_sign_until_the_pointer_rests(page, open_market):
    market = open_market(alerts=GLOOM)
    market.feed([one for n in range(9) for one in firm(-2, f"C{n}")])
    with service(market.settings) as client:
        page.clock.install()
        visit(page, client)
        alerts = panel(page, "Latest alerts")
        expect(alerts.locator("li")).to_have_count(7)
        hold_pointer_on(page, alerts.locator("li").last)
        market.feed(firm(-2, "F", 1))
        expect(button(alerts, "Show 1 new")).to_be_visible()
        expect(alerts.locator(".ticker").first).not_to_have_text("F")

        alerts.locator("li").first.dispatch_event("pointermove")
        page.clock.fast_forward(6000)
        expect(alerts.locator(".ticker").first).to_have_text("F")
        button(alerts, "Show more alerts").press("Enter")
        expect(alerts.locator("li")).to_have_count(10)
        expect(button(alerts, "Show more alerts")).to_be_hidden()


def test_the_focus_stays_on_its_alert_and_back_returns_to_it_among_the_loaded_pages(page, open_market):
    market = open_market(alerts=GLOOM)
    market.feed([one for n in range(40) for one in firm(-2, f"C{n}", n)])
    links = page.locator(".alert .cover")
    with service(market.settings) as client:
        visit(page, client, "/alerts")
        links.filter(has_text="C38").focus()
        market.feed(firm(-2, "F", 40))
        expect(links.first).to_contain_text("F")
        expect(links.filter(has_text="C38")).to_be_focused()

        button(page, "Show more alerts").click()
        opened = links.filter(has_text="C4gloom")
        opened.scroll_into_view_if_needed()
        top = opened.bounding_box()["y"]
        opened.click()
        expect(panel(page, "The alert")).to_be_visible()
        market.feed(firm(-2, "MSFT", 41))
        page.go_back()
        expect(opened).to_be_focused()
        assert opened.bounding_box()["y"] == pytest.approx(top, abs=2)

        page.get_by_label("From", exact=True).fill("2026-03-02 22:00")
        page.get_by_label("To", exact=True).fill("2026-03-02")
        page.keyboard.press("Enter")
        expect(links.locator(".ticker")).to_have_text(["C23", "C22"])


def test_a_notification_gives_the_headline(page, open_market):
    market = open_market()
    page.context.grant_permissions(["notifications"])
    page.add_init_script(NOTE_NOTIFICATIONS)
    with service(market.settings) as client:
        visit(page, client, "/desk")
        page.get_by_label("Notifications").select_option("all")
        expect(page.locator(".rule").first).to_contain_text("no history")
        market.feed([headline("Apple halts iPhone sales\nA court ordered it.", -2, 1)])
        page.wait_for_function("() => told.length")
        ((title, body),) = page.evaluate("told")
        assert (title, body.splitlines()[0]) == ("[replay] AAPL: breaking news", "Apple halts iPhone sales")


def test_only_news_is_notified_and_a_burst_makes_one_notification(page, open_market, redis_server):
    market = open_market(redis_server.url, alerts=GLOOM)
    old = [one for n in range(5) for one in firm(-2, f"C{n}")]
    market.feed(old)
    page.context.grant_permissions(["notifications"])
    page.add_init_script(NOTE_NOTIFICATIONS)
    with service(market.settings) as client:
        visit(page, client, "/alerts")
        page.get_by_label("Notifications").select_option("all")
        expect(page.locator(".alert")).to_have_count(5)

        redis.Redis(port=redis_server.port, host="127.0.0.1").flushall()
        expect(page.get_by_text("No alerts yet")).to_be_visible()
        market = open_market(redis_server.url, alerts=GLOOM)
        market.feed([*old, *firm(-2, "MSFT")])
        market.feed(firm(-2, "F", 1))
        page.wait_for_function("() => told.length")
        assert page.evaluate("told.splice(0).map(([title]) => title)") == ["[replay] F: gloom"]

    market.feed([one for n in range(5) for one in firm(-2, f"D{n}", 2)])
    with service(market.settings, port=client.base_url.port):
        page.wait_for_function("() => told.length")
        assert page.evaluate("told.map(([title]) => title)") == ["[replay] 5 new alerts"]
