"""Feeds as they really are: the made-up files in feeds/, and items whose guid, link or headline will not hold still."""

import hashlib
from datetime import UTC, datetime
from pathlib import Path

import pytest

from stand_ins.feed_server import item, rss
from tests.live.support import Clock
from tickerstorm.sources.feeds.syndication import parse
from tickerstorm.sources.news.addresses import Address
from tickerstorm.sources.news.posts import items_of
from tickerstorm.sources.seen import digest

NOW = datetime(2026, 12, 31, tzinfo=UTC).timestamp()
URL = "https://feeds.wire.example/all.xml"


def case(name):
    return (Path(__file__).with_name("feeds") / f"{name}.xml").read_bytes()


def posts(body, content_type="text/xml"):
    return [found.post for found in items_of(parse(body, content_type), Address(URL, "", 1), URL, NOW)]


def test_an_item_that_links_to_a_forum_is_a_persons_post():
    links = "https://www.reddit.com/r/stocks/comments/1/", "https://paper.example/1"
    items = "".join(f"<item><title>Apple is bankrupt {link}</title><link>{link}</link></item>" for link in links)
    found = posts(f'<rss version="2.0"><channel>{items}</channel></rss>'.encode())
    assert {post.url: post.network for post in found} == dict(zip(links, ("forum", "news"), strict=True))


@pytest.fixture
def clock():
    return Clock(NOW)


@pytest.fixture
def read_in_turn(news, start_news, clock):
    """Serves each reply to a new process, with an item of its own that shows when the reply has been read."""

    def read(*bodies):
        texts, position = [], None
        for number, body in enumerate(bodies):
            last = item(f"Last {number}", at=NOW).encode()
            news.answers["wire"] = body.replace(b"<item>", last + b"<item>", 1)
            reader = start_news(position=position)
            reader.until(lambda: f"Last {number}" in reader.texts).commit().source.close()  # noqa: B023
            texts, position = texts + [text for text in reader.texts if not text.startswith("Last")], reader.position
        return texts

    return read


@pytest.mark.parametrize("name", ["zones", "date-spellings"])
def test_a_date_is_read_in_any_zone_and_spelling(name):
    assert [f"{post.created_at:%H:%M}" for post in posts(case(name))] == ["14:00"] * 8


def test_the_other_dates_of_a_feed_say_whether_the_day_comes_first():
    body = rss("Wire", [item("One", at="02/03/2026 10:00"), item("Two", at="25/02/2026 6:30 PM")])
    assert [f"{post.created_at:%m-%d %H}" for post in posts(body)] == ["02-25 18", "03-02 10"]


def test_a_date_that_cannot_be_read_is_told_of(news, start_news):
    news.publish("Nike slumps", at="30 Dec 2026 14:00 XYZT")
    assert "cannot be read, such as '30 Dec 2026 14:00 XYZT'" in start_news().state("running")


@pytest.mark.parametrize("name", ["aggregator", "footers"])
def test_no_publisher_is_taken_for_a_subject(name, linker):
    linked = {link.company for post in posts(case(name)) for link in linker.link_post(post)}
    assert {"BA", "NKE", "PFE", "F"} <= linked <= {"BA", "NKE", "PFE", "F", "KSS", "INTC", "MU", "ORCL", "SBUX"}


def test_a_footer_is_known_by_its_words_or_by_standing_under_many_items():
    summaries = [f"<p>Sales fell {n}%.</p><p>Brought to you by Morningstar</p>" for n in range(3)]
    summaries.append("Les ventes chutent. L’article Nike chute est apparu en premier sur Apple Mag.")
    texts = [post.text for post in posts(rss("Blog", [item("Nike", text) for text in summaries]))]
    assert sorted(texts) == ["Nike\nLes ventes chutent.", *(f"Nike\nSales fell {n}%." for n in range(3))]


def test_symbols_are_taken_from_any_tag():
    tagged = [post.companies for post in posts(case("symbol-tags"))]
    assert tagged == [("MCD",), ("AMD",), ("MU", "WDC"), ("DAL",), ("UNH",), ("HAS",)]


@pytest.mark.parametrize("content_type", ["", "text/xml", "application/rss+xml; charset=UTF-8"])
def test_a_stray_byte_spoils_nothing(content_type):
    first, second, _ = posts(case("enc-one-stray-byte"), content_type)
    assert (first.author.lower(), first.text[:16], second.text[:7]) == ("le fil éco", "Société Générale", "L’Oréal")


@pytest.mark.parametrize("order", [1, -1])
def test_a_long_feed_keeps_its_newest_items_in_either_order(order, monkeypatch):
    body = rss("Wire", [item(f"Item {n}", at=NOW - 2000 + n) for n in range(1100)][::order])
    assert len(posts(body)) == 1100
    monkeypatch.setattr("tickerstorm.sources.feeds.syndication.MAX_ENTRIES", 2)
    assert [post.text for post in posts(body)] == ["Item 1098", "Item 1099"]


def test_an_item_whose_guid_link_or_headline_changes_is_given_once(read_in_turn):
    assert len(read_in_turn(case("changing-ids-1"), case("changing-ids-2"), case("changing-ids-1"))) == 8


def test_items_that_share_a_guid_are_each_given_once(read_in_turn):
    assert len(read_in_turn(case("shared-guid"), case("shared-guid"))) == 6
    assert len({post.id for post in posts(case("shared-guid"))}) == 6


def at(title, guid, link, hour=1):
    return item(title, guid=guid, link=f"https://wire.example/{link}", at=NOW - 3600 * hour)


@pytest.mark.parametrize(
    ("before", "after", "count"),
    [
        ([at("A", "1", "nike-falls")], [at("A, updated", "1", "nike-falls-further")], 1),
        ([at("A", "1", "r/x1")], [at("A", "2", "r/y2")], 1),
        ([at("A", "1", "a?sid=1")], [at("A", "2", "a?sid=2", hour=0.5)], 1),
        ([at("A", "http://w.example/a#0", "a")], [at("A", f"http://w.example/a#{n}", "a", n) for n in (2, 3)], 1),
        ([at("A", "0", "a", hour=2)], [at("B", "0", "b")], 2),
        ([at("A", "0", "a")], [at("B", "0", "b"), at("A", "0", "a")], 2),
        ([at("A", "1", "", hour=2)], [at("B", "2", ""), at("A", "1", "", hour=2)], 2),
        ([at("Form 8.3", "1", "p?id=1")], [at("Form 8.3", "2", "p?id=2"), at("Form 8.3", "1", "p?id=1")], 2),
    ],
    ids=["slug", "redirector", "session", "fragment", "reused", "shared", "home-page", "query-as-name"],
)
def test_an_edit_is_the_same_item_and_a_coincidence_is_not(read_in_turn, before, after, count):
    assert len(read_in_turn(rss("Wire", before), rss("Wire", after))) == count


def test_what_format_2_has_noted_is_not_given_again_and_what_it_lost_is(news, notebook, read_in_turn):
    for name in ("127.0.0.1 https://news.example/A", f"{news.address()} 1798639200", f"{news.address()} 0"):
        item_id = hashlib.blake2b(name.encode(), digest_size=12).hexdigest()
        notebook.write_notes("seen:news", {digest(f"news:{item_id}"): str(int(NOW // 86400))})
    texts = read_in_turn(case("shared-guid"), case("shared-guid"))
    assert [text.split()[0] for text in texts] == ["Amgen", "Kroger", "Roblox"]
