"""The page beside a real `tickerstorm run`, whose sources and receiver are stand-ins."""

import os
import re
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from stand_ins.bluesky_server import BlueskyServer
from stand_ins.feed_server import FeedServer
from stand_ins.phone_server import PhoneServer
from tests.support import TICKERSTORM, eventually
from tests.web.browser.support import button, headlines, panel, posts, tickers
from tickerstorm.choices.current import READ_EVERY_S

pytestmark = pytest.mark.slow

UPGRADE = "Ford upgraded to buy at Morgan Stanley"


@contextmanager
def running(source, store, environment):
    """Gives the address of the run's dashboard."""
    command = [*TICKERSTORM, "run", "--source", source, "--model", "words", "--port", "0", "--store", store]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | environment) as run:
        try:
            yield next(found[1] for line in run.stderr if (found := re.search(r"dashboard is at (\S+)", line)))
        finally:
            run.kill()


def test_a_new_user_goes_from_the_first_page_to_a_headline_on_the_phone(page, tmp_path):
    with FeedServer() as news, PhoneServer() as phone:
        news.publish("Intel opens a plant in Ohio", at="Mon, 02 Mar 2026 12:00:00 GMT")
        environment = news.environment | {"TICKERSTORM_NOTIFY_URL": phone.address}
        with running("news", f"sqlite:///{tmp_path / 'live.db'}", environment) as address:
            page.goto(address)
            expect(page.locator("#warnings")).to_contain_text(re.compile("Source news:.*frozen"))
            page.get_by_label("Tickers or names").press_sequentially("Ford, Umicorr\n")
            button(page, "Add Umicore (UMI.BR)").click()
            expect(tickers(page)).to_have_text(["F", "UMI.BR"])

            page.get_by_role("link", name="My desk").click()
            button(page, "New rule").click()
            page.get_by_label("Name", exact=True).fill("brokers")
            page.get_by_label("Analyst").check()
            button(page, "Save the rule").click()
            expect(page.locator(".rule").last).to_contain_text("any analyst item")
            button(page, "Send a test message").click()
            expect(panel(page, "Delivery")).to_contain_text("ntfy took the test")

            page.get_by_role("link", name="News").click()
            page.wait_for_timeout(1000 * READ_EVERY_S)  # The engine has then read the choices again.
            news.publish("Intel upgraded to buy at Morgan Stanley")
            news.publish(UPGRADE, link="https://wire.example/ford")
            expect(headlines(page)).to_have_text([UPGRADE])
            expect(page.locator(".news-item .outward")).to_have_attribute("href", "https://wire.example/ford")
            expect(page.locator(".alert")).to_contain_text(re.compile(f"brokers.*{UPGRADE}"))
            (message,) = eventually(lambda: phone.messages[1:])
            assert UPGRADE in message["message"] and "https://wire.example/ford" in message["message"]

            phone.status = 500
            news.publish("Umicore downgraded to sell at Goldman Sachs")
            expect(page.locator("#warnings")).to_contain_text("Alerts do not reach ntfy")


def test_a_live_source_on_redis_fails_and_recovers_and_a_deleted_post_loses_its_text(page, redis_server):
    with BlueskyServer() as bluesky, running("bluesky", redis_server.url, bluesky.environment) as address:
        page.goto(address)
        expect(page.locator("#health")).to_contain_text(re.compile("Live.*bluesky running"))
        first = bluesky.post("$TSLA soars on record deliveries")
        link = f"https://bsky.app/profile/did:plc:alice/post/{first.split('/')[-1]}"
        expect(page.locator(".news-item").get_by_role("link", name="Bluesky")).to_have_attribute("href", link)
        tickers(page).filter(has_text="TSLA").click()
        page.mouse.move(0, 0)
        expect(posts(page).get_by_role("link", name="Bluesky")).to_have_attribute("href", link)

        bluesky.refuse_with = 503
        bluesky.hang_up()
        expect(page.locator("#trouble")).to_contain_text("Source bluesky: reconnecting")
        bluesky.delete(first)
        bluesky.post("Selling $TSLA, awful margins", author="did:plc:bob")
        bluesky.refuse_with = None
        expect(page.locator("#trouble")).to_be_hidden()
        expect(posts(page).filter(has_text="awful margins")).to_be_visible()
        expect(posts(page).filter(has_text="its author deleted it")).to_be_visible()
