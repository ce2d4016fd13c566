import contextlib
import gzip
from base64 import b64encode

import pytest

from stand_ins.feed_server import FeedServer, item, rss
from stand_ins.http_server import self_signed
from tests.support import free_port, require
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.sources.feeds.download import BrokenFeed, Download, download
from tickerstorm.sources.feeds.processes import ParserProcesses
from tickerstorm.sources.news import feeds_for_workers
from tickerstorm.sources.news.addresses import read_addresses

LAUGHS = '<!DOCTYPE rss [<!ENTITY a0 "ha">' + "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9)) + "]>"
KEY = "k3yThatMustStayHidden"


def endless(start, piece, pause_s=0.0):
    def answer(handler):
        with contextlib.suppress(OSError):
            handler.wfile.write(start)
            while not handler.server.stopping.wait(pause_s):
                handler.wfile.write(piece)

    return answer


def redirect(location):
    return lambda handler: handler.answer(302, None, {"Location": location})


def test_each_broken_feed_is_named_and_the_sound_one_is_read(news, start_news, tmp_path):
    (tmp_path / "local.xml").write_bytes(rss("Local", [item("A file on this machine")]))
    packed = gzip.compress(b" " * 2**25)
    broken = {
        "error": (lambda handler: handler.answer(500, None), "HTTP status 500"),
        "page": (b"<html><body>Sign in</body></html>", "not RSS or Atom"),
        "empty": (b"", "not RSS or Atom"),
        "path": (str(tmp_path / "local.xml").encode(), "not RSS or Atom"),
        "laughs": (rss("Bomb", ["<item><title>&a9;</title></item>"], prologue=LAUGHS), "XML entities"),
        "wide": (rss("Bomb", ["<item><title>&a9;</title></item>"], "utf-16", LAUGHS), "XML entities"),
        "endless": (endless(b"HTTP/1.1 200 OK\r\n\r\n", b" " * 2**16), "larger than 5 MB"),
        "packed": (lambda handler: handler.answer(200, packed, {"Content-Encoding": "gzip"}), "larger than 5 MB"),
        "short": (lambda handler: handler.answer(200, b"<rss>", {"Content-Length": 99}), "cut off"),
        "loop": (redirect("/loop.xml"), "redirects more than 5 times"),
        "moved": (endless(b"HTTP/1.1 302 Found\r\nLocation: /gone.xml\r\n\r\n", b" " * 2**16), "HTTP status 404"),
        "file": (redirect((tmp_path / "local.xml").as_uri()), "not a web address"),
        "inward": (redirect(f"http://localhost:{news.server_port}/private.xml"), "private address"),
    }
    news.answers = {feed: answer for feed, (answer, _) in broken.items()} | {"old": redirect("/wire.xml")}
    news.publish("Sound")
    feeds = [*map(news.address, [*broken, "old"]), f"http://127.0.0.1:{free_port()}/down.xml"]
    reader = start_news(",".join(feeds))
    reader.until(lambda: reader.figures["broken_feeds"] == len(broken) + 1 and reader.posts)
    reader.until(lambda: reader.state("running").count("; ") == len(broken))
    *faults, down = reader.state("running").split("; ")
    for fault, (feed, (_, reason)) in zip(faults, broken.items(), strict=True):
        assert f"/{feed}.xml)" in fault and reason in fault
    assert "cannot be reached" in down
    assert reader.texts == ["Sound"] and "private" not in news.requests


def test_slow_feeds_hold_up_no_other(news, start_news):
    news.answers = {f"silent{n}": lambda handler: news.stopping.wait() for n in range(10)}
    news.publish("Sound")
    reader = start_news(",".join(map(news.address, [*news.answers, "wire"])), stall_s=600)
    assert reader.read(1)[0].text == "Sound"


@pytest.mark.parametrize("head", [b"HTTP/1.1 200 OK\r\n\r\n", b"HTTP/1.1 200 OK\r\nX-Slow: "], ids=["body", "header"])
def test_an_answer_that_drips_is_a_fault(news, start_news, head):
    news.answers["wire"] = endless(head, b"x", 0.05)
    assert "more than 0.4 s" in start_news(stall_s=0.4).state("reconnecting")


def test_markup_that_stalls_the_parser_ends_only_that_parse():
    parsers = ParserProcesses(timeout_s=1)
    with contextlib.closing(parsers):
        with pytest.raises(BrokenFeed, match="more than 1 s"):
            parsers.feed(Download(b"<?xml version='1.0'?>" + b"\n" * 4_000_000 + b"<rss/>", "", {}))
        assert parsers.feed(Download(rss("Wire", [item("Sound")]), "", {})).entries[0].title == "Sound"


def test_a_feed_that_makes_up_items_without_end_rests_until_midnight(news, start_news, clock, monkeypatch):
    monkeypatch.setattr("tickerstorm.sources.news.source.MAX_POSTS_PER_DAY", 3)
    for number in range(5):
        news.publish(f"Item {number}")
    reader = start_news()
    assert "3 items today" in reader.state("reconnecting")
    assert len(reader.read(3)) == 3
    clock.now += 24 * 3600
    assert len(reader.read(5)) == 5


def test_a_certificate_is_checked(tmp_path, monkeypatch):
    require("openssl")
    tls, certificate = self_signed(tmp_path)
    with FeedServer(tls=tls) as news:
        news.publish("Sound")
        with pytest.raises(BrokenFeed, match="certificate"):
            download(news.address(), {}, 0)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(certificate))
        assert b"Sound" in download(news.address(), {}, 0).body
        with pytest.raises(BrokenFeed, match="certificate"):
            download(news.address().replace("127.0.0.1", "localhost"), {}, 0)


def test_a_secret_in_an_address_is_sent_and_never_shown(news, start_news, monkeypatch, caplog):
    caplog.set_level("DEBUG")
    monkeypatch.setenv("WIRE_KEY", KEY)
    news.publish("Sound", link=f"https://wire.example/1?key={KEY}")
    signed_in = news.url.replace("//", f"//user:{KEY}@")
    feeds = [f"{news.address()}?key=${{WIRE_KEY}}", f"{signed_in}/gone.xml?t={KEY}", f"{news.url}/{KEY}/{KEY}.xml"]
    reader = start_news(",".join([*feeds, f"{news.address()}?key=${{UNSET_KEY}}"]))
    reader.until(lambda: reader.posts and reader.state("running").count("; feed") == 2)
    assert news.requests["wire"][0].path.endswith(KEY)
    assert news.requests["gone"][0].headers["Authorization"] == f"Basic {b64encode(f'user:{KEY}'.encode()).decode()}"
    assert "UNSET_KEY" in reader.state("running")
    assert KEY not in f"{caplog.text} {reader.source.health()} {reader.posts}"


@pytest.mark.parametrize(
    "text",
    [
        "https://a.example/rss The Daily\nhttps://b.example/h?s=AAPL,MSFT\n",
        "\ufeffMy feeds\r\n\r\n# a note\r\n https://a.example/rss\tThe Daily # good\r\nhttps://b.example/h?s=AAPL,MSFT",
        'url,name\nhttps://a.example/rss,The Daily\n"https://b.example/h?s=AAPL,MSFT",\n,\n',
        "name;url\nThe Daily;https://a.example/rss\n;https://b.example/h?s=AAPL,MSFT\n;https://b.example/h?s=AAPL,MSFT",
    ],
)
def test_a_list_of_feeds_is_read_however_it_was_saved(text, tmp_path):
    (tmp_path / "feeds.txt").write_bytes(text.encode())
    settings = Settings(feeds=str(tmp_path / "feeds.txt"))
    expected = [("https://a.example/rss", "The Daily", 1, ""), ("https://b.example/h?s=AAPL,MSFT", "", 2, "")]
    assert read_addresses(settings) == read_addresses(Settings(feeds=feeds_for_workers(settings))) == expected


def test_commas_part_addresses_but_may_also_stand_inside_one():
    addresses = read_addresses(Settings(feeds="https://a.example/h?s=AAPL,MSFT, http://b.example/0,1.xml,"))
    assert [address.written for address in addresses] == ["https://a.example/h?s=AAPL,MSFT", "http://b.example/0,1.xml"]


@pytest.mark.parametrize(
    ("feeds", "message"),
    [
        (f"ftp://a.example/rss?key={KEY}", "Address 1 of the setting feeds"),
        ("https://a.example/rss,https://:80", "Address 2"),
        (f"a.example/rss?key={KEY}", "begin with http"),
    ],
)
def test_a_wrong_list_is_refused_without_being_shown(feeds, message):
    with pytest.raises(TickerstormError, match=message) as refusal:
        read_addresses(Settings(feeds=feeds))
    assert KEY not in str(refusal.value)


def test_the_default_feeds_follow_the_languages():
    def hosts(*languages):
        addresses = read_addresses(Settings(languages=languages))
        assert all(address.outlet and address.written.startswith("https://") for address in addresses)
        return " ".join(address.label for address in addresses)

    assert "tijd.be" in hosts("nl") and "lemonde.fr" not in hosts("nl")
    assert all(
        host in hosts("en", "fr", "nl") for host in ("tijd.be", "lemonde.fr", "rss.globenewswire.com", "fda.gov")
    )
    assert not any(host in hosts("en", "fr", "nl") for host in ("www.globe", "prnewswire", "nasdaq", "yahoo", "dowj"))


@pytest.mark.parametrize("address", ["https://user:{}@a.example/rss", "https://a.example/rss?author=me&api_key={}"])
def test_storm_is_given_a_variable_and_never_a_secret(address):
    with pytest.raises(TickerstormError, match="on every worker"):
        feeds_for_workers(Settings(feeds=address.format(KEY)))
    assert feeds_for_workers(Settings(feeds=address.format("${KEY}"))) == address.format("${KEY}")


def test_in_a_table_a_comma_ends_an_address_that_is_not_in_quotes(tmp_path):
    (tmp_path / "feeds.csv").write_text(
        "url,name,note\nhttps://a.example/h?s=AAPL,The\xa0Wire,good\n", encoding="utf-8"
    )
    assert read_addresses(Settings(feeds=str(tmp_path / "feeds.csv"))) == [
        ("https://a.example/h?s=AAPL", "The Wire", 1, "")
    ]
