"""The pages on which the user chooses."""

import json
import re

import pytest
from playwright.sync_api import expect

from stand_ins.market import headline, post
from tests.web.browser.support import button, headlines, panel, tickers, visit
from tests.web.support import service

pytestmark = pytest.mark.slow

STARS = f"localStorage.setItem('tickerstorm.stars', '{json.dumps({'F': 'Ford', 'AAPL': False})}')"


def stored(client):
    return [one["company"] for one in client.get("/api/choices").json()["watchlist"]]


def test_a_first_visit_takes_a_brokers_file_and_offers_to_add_what_is_unknown(page, open_page, open_market):
    table = b"Symbol,Description,Quantity\nAAPL,APPLE INC,3\nZZQX,Zed Rockets,5\n"
    with service(open_market().settings) as client:
        visit(page, client)
        asking = panel(page, "Your watchlist")
        with page.expect_file_chooser() as chooser:
            button(asking, "Import a broker's CSV").click()
        chooser.value.set_files({"name": "positions.csv", "mimeType": "text/csv", "buffer": table})
        expect(tickers(page)).to_have_text(["AAPL"])
        button(asking, "Add as a new company").click()
        expect(tickers(page)).to_have_text(["AAPL", "ZZQX"])
        button(asking, "Done").click()
        expect(asking).to_be_hidden()

        other = open_page()
        visit(other, client, "/desk")
        button(other, "Remove Apple").click()
        expect(tickers(page)).to_have_text(["ZZQX"])


def test_a_browsers_stars_move_to_the_store_and_are_not_lost_to_a_demo_or_a_read_only_service(page, open_market):
    demo, lasting = open_market(mode="demo"), open_market()
    for market in (demo, lasting):
        market.feed([post()])
    with service(demo.settings) as client:
        visit(page, client, "/static/icon.svg")
        page.evaluate(STARS)
        visit(page, client)
        expect(tickers(page)).to_have_text(["F"])
    with service(lasting.settings, port=client.base_url.port, read_only=True) as client:
        visit(page, client)
        expect(button(page, "Watch Ford")).to_be_disabled()
        assert stored(client) == []
        visit(page, client, "/desk")
        for name in ("Add", "New rule", "Mute", "Send a test message"):
            expect(button(page, name)).to_be_disabled()
    with service(lasting.settings, port=client.base_url.port) as client:
        visit(page, client)
        page.wait_for_function("() => localStorage.getItem('tickerstorm.stars') === '{}'")
        assert stored(client) == ["F"]


def test_a_default_rule_is_changed_switched_off_and_restored_and_a_wrong_value_changes_nothing(page, open_market):
    market = open_market()
    market.feed([headline("Apple wins a contract", 1, 0, impact=0.35), headline("Apple sinks on a ban", -2, 72)])
    with service(market.settings) as client:
        before = client.get("/api/rules").json()
        visit(page, client, "/desk")
        rule, form = page.locator(".rule", has_text="Breaking news"), page.get_by_role("form", name="Change")
        expect(rule).to_contain_text("Would have fired 1 time in the last 3 days.")
        button(rule, "Change Breaking news").click()
        form.get_by_label("Above", exact=True).fill("0.3")
        form.get_by_label("Above, if watched").clear()
        expect(form).to_contain_text("Would have fired 2 times")
        form.get_by_label("Companies").fill("Umicorr")
        button(form, "Save the rule").click()
        expect(form.get_by_role("alert")).to_contain_text("Umicore")
        assert client.get("/api/rules").json() == before

        form.get_by_label("Companies").fill("Apple")
        button(form, "Save the rule").click()
        expect(rule).to_contain_text(re.compile("changed.*for AAPL.*above 0.30.*2 times"))
        button(rule, "Restore Breaking news").click()
        expect(rule).to_contain_text("default")
        rule.get_by_role("switch").press("Space")
        expect(rule.get_by_role("switch", checked=False)).to_be_focused()
        assert client.get("/api/rules").json() == [one for one in before if one["name"] != "breaking-news"]


def test_an_outlet_is_muted_beside_its_story_and_a_phrase_on_the_desk(page, open_market):
    market = open_market()
    texts = {"Tipster": "Buy Apple before it is too late", "Daily": "Top picks: Apple", "Wire": "Apple names a chief"}
    market.feed([headline(text, 1, n, impact=0.05, outlet=outlet) for n, (outlet, text) in enumerate(texts.items())])
    with service(market.settings) as client:
        visit(page, client)
        button(page, "Mute Wire").click()
        expect(headlines(page)).to_have_count(2)
        button(page, "Undo").click()
        button(page, "Mute Tipster").click()

        page.get_by_role("link", name="My desk").first.click()
        page.get_by_label("What to mute").select_option("phrase")
        page.get_by_label("Name or phrase").press_sequentially("top picks\n")
        expect(panel(page, "Muted").locator("bdi")).to_have_text(["Tipster", "top picks"])
        page.go_back()
        expect(headlines(page)).to_have_text([texts["Wire"]])
