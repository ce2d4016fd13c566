import os
import re
import subprocess

from playwright.sync_api import expect

from stand_ins.bluesky_server import BlueskyServer
from tests.support import TICKERSTORM
from tests.web.browser.support import posts, tickers


def test_a_live_post_reaches_the_open_page_and_its_deletion_takes_its_text_away(page, tmp_path):
    command = [*TICKERSTORM, "run", "--model", "words", "--port", "0", "--store", f"sqlite:///{tmp_path / 'live.db'}"]
    with (
        BlueskyServer() as bluesky,
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=os.environ | bluesky.environment) as run,
    ):
        try:
            page.goto(next(found[0] for line in run.stderr if (found := re.search(r"http://\S+", line))))
            expect(page.locator("#health")).to_contain_text(re.compile("Live.*bluesky running"))
            first = bluesky.post("$TSLA soars on record deliveries")
            tickers(page).filter(has_text="TSLA").click()
            page.mouse.move(0, 0)
            link = posts(page).get_by_role("link", name="Open on Bluesky")
            expect(link).to_have_attribute(
                "href", f"https://bsky.app/profile/did:plc:alice/post/{first.split('/')[-1]}"
            )

            bluesky.delete(first)
            bluesky.post("Selling $TSLA, awful margins", author="did:plc:bob")
            expect(posts(page).filter(has_text="awful margins")).to_be_visible()
            expect(posts(page).filter(has_text="its author deleted it")).to_be_visible()
        finally:
            run.kill()
