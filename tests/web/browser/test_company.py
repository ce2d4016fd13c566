import csv
import re

import pytest
from playwright.sync_api import expect

from stand_ins.market import post
from tests.web.browser.support import RECALL_DAY, button, chart, panel, params, posts, visit
from tests.web.filled import ARTICLE, HEADLINE, MARKUP
from tests.web.support import service

pytestmark = pytest.mark.slow


def test_a_story_a_topic_and_an_event_each_open_their_posts(page, filled):
    visit(page, filled, RECALL_DAY)
    story = panel(page, "Stories").locator("li").first
    expect(story).to_contain_text("6 posts, 6 authors")
    story.get_by_role("button").click()
    expect(posts(page)).to_have_text([re.compile("recalls 400,000 trucks")] * 6)
    expect(posts(page).first.locator("mark.down").first).to_have_text("plunges")
    expect(posts(page).first.locator(".sum")).to_contain_text(re.compile("sentiment −.*retweet.*follower"))

    topics = panel(page, "Topics")
    expect(topics).not_to_contain_text("ohio")
    button(topics, "bearish").click()
    expect(posts(page)).to_have_text([re.compile("bearish")] * 2)
    expect(posts(page).first).to_be_in_viewport()

    panel(page, "Events").get_by_role("button", name=re.compile("^recall")).click()
    expect(posts(page)).to_have_text([re.compile("recall")] * 6)
    page.go_back()
    expect(posts(page)).to_have_count(2)


def test_posts_are_searched_filtered_and_paged_and_a_copied_address_gives_the_same_view(page, open_page, filled):
    visit(page, filled, "/company/Ford?since=all")
    button(page, "Newest").click()
    expect(posts(page)).to_have_count(10)
    for shown in (20, 23):
        button(page, "Show more posts").click()
        expect(posts(page)).to_have_count(shown)
    expect(button(page, "Show more posts")).to_be_hidden()
    posts(page).last.get_by_role("button", name="Its story").click()
    expect(page.locator(".total")).to_have_text("6 posts match.")
    page.go_back()
    expect(posts(page).nth(22)).to_be_in_viewport()

    page.get_by_label("Sign").select_option("positive")
    button(panel(page, "Sources"), "X").click()
    expect(posts(page)).to_have_count(3)
    expect(chart(page)).to_have_attribute("aria-label", re.compile("21 mentions"))
    page.get_by_label("Search the posts").fill("BULLISH")
    expect(posts(page)).to_have_count(1)
    button(panel(page, "Topics"), "Negative").click()

    other = open_page()
    other.goto(page.evaluate("location.href"))
    expect(posts(other)).to_have_text([re.compile("Very bullish")])
    expect(other.get_by_label("Search the posts")).to_have_value("BULLISH")
    expect(other.locator(".choice [aria-pressed=true]")).to_have_text(["All", "Newest", "Negative"])
    other.get_by_label("Kind").select_option("advert")
    expect(panel(other, "Posts")).to_contain_text("No post of this period passes these filters.")


def test_the_chart_the_sources_the_posts_and_the_csv_count_the_same_posts(page, open_market):
    market = open_market()
    market.feed([post(1, hour) for hour in (0.2, 0.6, 5, 24 * 100 - 0.1, 24 * 100, 24 * 100 + 1)])
    with service(market.settings) as client:
        visit(page, client, "/company/AAPL?since=2026-03-02T00:30Z&until=2026-06-10T00:00Z&order=newest")
        expect(page.locator(".volume-mark")).to_have_text("3 mentions")
        expect(panel(page, "Sources").locator("td").first).to_have_text("3")
        expect(page.locator(".total")).to_have_text("3 posts.")
        with page.expect_download() as saved:
            button(page, "CSV").click()
        bars = csv.DictReader(saved.value.path().read_text().splitlines())
        assert {bar["start"][:10]: bar["mentions"] for bar in bars} == {"2026-03-02": "2", "2026-06-09": "1"}


def test_a_related_term_opens_the_posts_that_it_counts_whichever_company_they_are_of(page, filled):
    visit(page, filled, "/company/F?since=7d")
    page.get_by_label("Terms related to this word").fill("bullish")
    term = panel(page, "Related terms").locator("tbody tr", has_text="buying")
    expect(term.locator("td").first).to_have_text("4")
    term.get_by_role("button").click()
    expect(posts(page)).to_have_text([re.compile("Very bullish")] * 4)
    expect(posts(page).locator(".ticker")).to_have_count(3)
    expect(button(page, "Newest")).to_be_hidden()


def test_an_event_that_began_before_the_period_is_marked_and_a_stray_post_gets_no_label(page, open_market):
    market = open_market()
    earnings = [post(-1, hour, event="earnings") for hour in (22, 23, 23.5, *[30] * 2, *[31] * 2)]
    market.feed([*earnings, post(1, 30, event="dividend")])
    with service(market.settings) as client:
        visit(page, client, "/company/AAPL?since=2026-03-03&until=2026-03-03")
        expect(page.locator(".overlay .event-mark")).to_have_count(2)
        expect(page.locator(".overlay .event-mark span")).to_have_text(["earnings"])


def test_each_post_links_to_where_it_was_published(page, filled):
    visit(page, filled, "/company/F")
    for words, site, address in (
        ("soars", "X", "https://x.com/i/status/100"),
        ("rallies", "Bluesky", "https://bsky.app/profile/did:plc:al/post/3k"),
        (HEADLINE, "news.example", ARTICLE),
    ):
        link = posts(page).filter(has_text=words).get_by_role("link", name=site)
        expect(link).to_have_attribute("href", address)
    assert params(page) == {"since": "24h"}


def test_the_consumer_score_stands_beside_the_market_one_and_markup_stays_text(page, filled):
    visit(page, filled, "/company/AAPL")
    expect(page.locator(".figures > div").nth(0)).to_contain_text("Score+")
    expect(page.locator(".figures > div").nth(1)).to_contain_text("Consumer−")
    expect(button(page, "Consumer score")).to_be_visible()
    shown = posts(page).filter(has_text="onerror")
    expect(shown.locator(".text")).to_have_text(MARKUP)
    expect(shown.locator(".author")).to_have_text("<i>me</i>")
    expect(shown.get_by_role("link")).to_have_count(0)
    expect(page.locator("main :is(img, script)")).to_have_count(0)
    assert page.evaluate("window.ran") is None


def test_compared_lines_are_smooth_and_each_company_is_there_once_with_its_figure(page, open_market):
    market = open_market()
    market.feed([post(-3 if day == 50 else 1, 24 * day, ["MSFT"]) for day in range(100)])
    with service(market.settings) as client:
        visit(page, client, "/compare?companies=Microsoft,MSFT,msft&since=2026-03-02&until=2026-06-09")
        expect(chart(page)).to_have_attribute("aria-label", "Score of MSFT")
        expect(page.locator(".compared .figure")).to_have_text([f"{(99 - 3) / (100 + 3):+.2f}"])
        assert params(page)["companies"] == "Microsoft"
        chart(page).locator(".u-over").hover()
        expect(page.locator(".readout")).to_contain_text(re.compile(r"2026-04-2[01]MSFT \+0"))


def test_companies_are_compared_on_one_chart(page, filled):
    visit(page, filled, "/company/F?since=7d")
    page.locator(".head").get_by_role("link", name="Compare").click()
    picker = page.get_by_label("Add a company")
    picker.press_sequentially("Umicorr\n")
    expect(page.get_by_text("Did you mean UMI.BR")).to_be_visible()
    picker.clear()
    picker.press_sequentially("Apple\n")
    expect(chart(page)).to_have_attribute("aria-label", "Score of F, AAPL")
    button(page, "Price").click()
    expect(chart(page)).to_have_attribute("aria-label", "Price of F, AAPL")
    chart(page).press("End")
    expect(page.locator(".readout")).to_contain_text("F 0.0%")
    assert params(page) == {"companies": "F,AAPL", "since": "7d", "measure": "price"}
