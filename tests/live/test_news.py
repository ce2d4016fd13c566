from datetime import UTC, datetime
from email.utils import formatdate

import pytest

from stand_ins.feed_server import item, rss
from tests.live.support import stays
from tickerstorm.records import Post
from tickerstorm.sources.feeds.syndication import parse
from tickerstorm.sources.news.addresses import Address
from tickerstorm.sources.news.posts import items_of
from tickerstorm.sources.notes import CommittedNotes
from tickerstorm.sources.seen import DAY_S, SeenPosts

NOW = datetime(2026, 3, 2, 14, tzinfo=UTC)


def posts(body, url="https://feeds.wire.example/all.xml", outlet="", content_type=""):
    return [found.post for found in items_of(parse(body, content_type), Address(url, outlet, 1), url, NOW.timestamp())]


def one(title="Umicore raises its outlook", feed="Wire: Markets", **fields):
    (post,) = posts(rss(feed, [item(title, **fields)]))
    return post


def test_an_item_becomes_a_post_by_its_outlet(news, start_news):
    summary = "<p>PARIS, 2 March 2026 (GLOBE NEWSWIRE) -- Sales rose &amp; margins <b>held</b>.</p><script>x()</script>"
    at = NOW.timestamp()
    news.publish("Ipsos grows", summary=summary, link="https://wire.example/1", at=at, tickers=["Paris:IPS"])
    (post,) = start_news().read(1)
    assert post.id.startswith("news:")
    assert post == Post(
        post.id,
        "Ipsos grows\nSales rose & margins held.",
        NOW,
        author="Wire",
        network="news",
        companies=("Paris:IPS",),
        url="https://wire.example/1",
        fresh=False,
    )


@pytest.mark.parametrize(
    ("title", "fields", "text"),
    [
        ("Nike slumps - Wire", {}, "Nike slumps"),
        ("Nike slumps | wire.example", {}, "Nike slumps"),
        ("Nike slumps - Reuters", {"link": "https://www.reuters.com/1"}, "Nike slumps"),
        (
            "Nike slumps - The Daily",
            {"extra": "<source>The Daily</source>", "summary": "<a>Nike slumps</a>&nbsp;The Daily"},
            "Nike slumps",
        ),
        ("Results are in - Nike", {"feed": "Wire: Nike news"}, "Results are in - Nike"),
        ("Nike slumps - again", {}, "Nike slumps - again"),
        ("AT&amp;T&#39;s\n<i>profit</i> < 5%", {}, "AT&T's profit < 5%"),
        ("Nike&#27;[2J slumps\u202e", {}, "Nike[2J slumps"),
        ("", {"summary": "Nike slumps"}, "Nike slumps"),
    ],
)
def test_the_first_line_is_the_headline_alone(title, fields, text):
    assert one(title, **fields).text == text


def test_a_long_summary_is_cut_between_words():
    assert one("Nike", summary="word " * 5000).text == "Nike\n" + " ".join(["word"] * 100) + "…"


def test_the_outlet_is_the_one_that_an_item_credits_or_else_the_users_name_or_the_feeds():
    credited = item("Nike slumps", extra="<source>The Daily</source>")
    assert posts(rss("Wire", [credited]), outlet="Mine")[0].author == "The Daily"
    assert posts(rss("Wire", [item("Nike slumps")]), outlet="Mine")[0].author == "Mine"
    assert one(feed="").author == "feeds.wire.example"


def test_tickers_and_isins_are_taken_and_subjects_are_not():
    categories = "".join(f"<category>{term}</category>" for term in ("AI", "FR0000073298", "NYSE: KO", "Earnings"))
    post = one(tickers=["UMI.BR"], extra=f"{categories}<nasdaq:tickers>BOX,BOX,intu</nasdaq:tickers>")
    assert post.companies == ("UMI.BR", "FR0000073298", "NYSE:KO", "BOX", "INTU")


@pytest.mark.parametrize(
    "at", ["Wed, 16 Feb 2022 10:00:00 +0100", "mer., 16 févr. 2022 10:00:00 +0100", "2022-02-16T09:00Z"]
)
def test_an_item_keeps_its_date(at):
    assert one(at=at).created_at == datetime(2022, 2, 16, 9, tzinfo=UTC)


@pytest.mark.parametrize("at", ["", "soon", "Fri, 01 Jan 2100 00:00:00 GMT", "Thu, 01 Jan 1970 00:00:00 GMT"])
def test_an_item_without_a_credible_date_is_dated_when_it_is_seen(at):
    assert one(at=at).created_at == NOW


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ("javascript:alert(1)", None),
        (" JaVa\tScript:alert(1)", "https://feeds.wire.example/JaVa%20Script:alert(1)"),
        ("data:text/html,x", None),
        ("https://bank.example@other.example/", None),
        ("https://[", None),
        ("/story/1", "https://feeds.wire.example/story/1"),
    ],
)
def test_only_a_web_address_is_kept_as_a_link(link, expected):
    assert one(link=link).url == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_a_feed_is_read_in_the_encoding_that_it_declares(encoding):
    assert posts(rss("Écho", [item("Société Générale recule")], encoding))[0].text == "Société Générale recule"


def test_atom_and_a_stray_ampersand_are_read():
    atom = b"""<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>1</id><title>P&G gains</title>
        <updated>2026-03-02T14:00:00+01:00</updated><link href="https://wire.example/1"/></entry></feed>"""
    assert [(post.text, post.created_at.hour) for post in posts(atom)] == [("P&G gains", 13)]


def test_half_an_item_at_the_end_of_a_cut_feed_is_left_for_later():
    body = rss("Wire", [item("Nike slumps"), item("Nokia does not fail")])
    assert [post.text for post in posts(body[: body.index(b" not fail")])] == ["Nike slumps"]


def test_an_id_is_shared_by_the_feeds_of_one_host_only_if_it_is_unique_worldwide():
    def ids(guid, *urls):
        return len({posts(rss("Wire", [item("Nike", guid=guid)]), url)[0].id for url in urls})

    assert ids("https://a.example/1", "https://a.example/x", "https://a.example/y") == 1
    assert ids("https://a.example/1", "https://a.example/x", "https://b.example/x") == 2
    assert ids("1", "https://a.example/x", "https://a.example/y") == 2


def test_real_feeds_give_plain_dated_posts(public_data):
    files = sorted((public_data / "payloads" / "rss").glob("*.xml"))
    found = [post for file in files for post in posts(file.read_bytes())]
    assert len(found) >= len(files) > 0
    assert all(post.text and post.url and post.created_at < NOW and "</" not in post.text for post in found)


@pytest.mark.parametrize("validators", [True, False])
def test_an_item_is_given_once_however_often_the_feed_is_read(news, start_news, clock, validators):
    news.validators = validators
    news.publish("First")
    reader = start_news()
    reader.tick_until(clock, lambda: len(news.requests["wire"]) >= 3)
    news.publish("Second")
    reader.tick_until(clock, lambda: len(reader.posts) >= 2)
    assert reader.texts == ["First", "Second"]
    assert bool(news.unchanged) == bool(news.requests["wire"][1].headers["If-Modified-Since"]) == validators


def test_a_restart_gives_again_only_what_was_not_committed(news, start_news, clock):
    news.publish("Committed")
    first = start_news()
    first.read(1)
    first.source.committed(position := first.position)
    news.publish("Lost in a kill")
    first.tick_until(clock, lambda: len(first.posts) == 2)
    first.source.close()

    news.publish("New")
    second = start_news(position=position)
    second.read(2)
    assert second.texts == ["Lost in a kill", "New"]


def test_nothing_is_read_until_the_store_says_what_was_read_before(news, start_news, notebook, clock):
    news.publish("First")
    notebook.away = True
    reader = start_news()
    assert "waits for the store" in reader.state("reconnecting")
    assert not news.requests
    notebook.away = False
    reader.tick_until(clock, lambda: reader.posts)


def test_an_id_is_forgotten_two_weeks_after_it_was_last_shown(notebook):
    notes = CommittedNotes(notebook, "seen:news")
    notes.start(2)
    seen = SeenPosts(notes)
    assert seen.add("gone", (), 0, 0) and seen.add("listed", (), 1, 0)
    assert not seen.add("listed", (), 2, 10 * DAY_S)
    seen.forget_old(2, 15 * DAY_S)
    assert seen.has("gone"), "after an absence the source first shows what it still lists"
    seen.forget_old(2, 15 * DAY_S + 3600)
    notes.close()
    assert (seen.has("gone"), seen.has("listed"), list(notebook.books["seen:news"].values())) == (False, True, ["10"])


def test_an_item_that_stays_in_an_unchanged_feed_is_never_forgotten(news, start_news, clock):
    news.publish("Pinned", at="")
    reader = start_news()
    reader.tick_until(clock, lambda: len(news.requests["wire"]) >= 5, step_s=5 * DAY_S)
    news.publish("New")
    reader.tick_until(clock, lambda: "New" in reader.texts)
    assert reader.texts == ["Pinned", "New"]


@pytest.mark.parametrize("as_date", [False, True])
def test_a_feed_is_left_alone_for_as_long_as_it_asks(news, start_news, clock, as_date):
    wait = formatdate(clock.now + 3000, usegmt=True) if as_date else "3000"
    news.answers["wire"] = lambda handler: handler.answer(429, None, {"Retry-After": wait})
    reader = start_news()
    assert "429" in reader.state("reconnecting")
    del news.answers["wire"]
    news.publish("Back")
    clock.now += 2990
    assert stays(lambda: len(news.requests["wire"]), 0.3) == 1
    clock.now += 20
    assert reader.read(1) and reader.state("running") == ""
