import json
import re

import pytest


def test_score_gives_one_line_per_post_in_order_with_words_that_add_up(cli):
    posts = [
        {"id": "1", "text": "$AAPL beats, strong quarter", "created_at": "2026-03-02T14:31:07Z", "followers": 30_000},
        {"id": "2", "text": "what a wonderful day", "created_at": "2999-01-01T00:00:00Z"},
        {"id": "1", "text": "$AAPL again"},
    ]
    first, dropped, again = map(
        json.loads, cli("score", "-", input="\n".join(map(json.dumps, posts))).stdout.splitlines()
    )
    assert first.items() >= {"id": "1", "created_at": "2026-03-02T14:31:07Z", "lang": "en", "dropped": None}.items()
    (mention,) = first["mentions"]
    assert (mention["company"], mention["via"], mention["label"]) == ("AAPL", "cashtag", "positive")
    assert sum(word["value"] for word in mention["words"]) == pytest.approx(mention["sentiment"], abs=1e-6)
    assert all(posts[0]["text"].startswith(word["word"], word["at"]) for word in mention["words"])
    assert mention["score"] == pytest.approx(2 * mention["sentiment"] + mention["follower"], abs=1e-4)
    assert (dropped["dropped"], dropped["label"], dropped["mentions"]) == ("no-company", "positive", [])
    assert dropped.keys() == first.keys() and again["id"] == "1"


def test_the_languages_to_keep_are_a_setting(cli):
    line = json.dumps({"text": "Umicore s'effondre en Bourse après un avertissement sur résultats"})
    assert json.loads(cli("score", "-", input=line).stdout)["dropped"] is None
    assert json.loads(cli("score", "-", "--languages", "EN,nl", input=line).stdout)["dropped"] == "language"


def test_explain_shows_each_company_and_keeps_markup_and_escapes_as_text(cli):
    shown = cli(
        "explain",
        "$AMD soars on a great quarter, but $BA plunges after awful results. [bold]x[/bold] :smile: \x1b]0;title\x07",
    ).stdout
    assert "(AMD), by cashtag: positive" in shown and "(BA), by cashtag: negative" in shown
    assert "[bold]x[/bold] :smile:" in shown and "\x1b" not in shown


def test_explain_says_why_a_text_is_dropped(cli):
    assert "names no listed company" in cli("explain", "lovely weather").stdout


def test_explain_shows_the_words_of_a_text_that_names_no_company(cli):
    shown = cli("explain", "--model", "words", "what a wonderful day").stdout
    assert re.search(r"^\W*wonderful\W+\+0\.\d+", shown, re.MULTILINE)


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("$AAPL beats estimates", [], ["Kind market", "counts in full", "market_weight = 1"]),
        ("I love my new iPhone", [], ["Kind consumer", "does not count", "It counts in consumer_score"]),
        ("I love my new iPhone", ["--set", "consumer_weight=0.5"], ["counts in part", "consumer_weight = 0.5"]),
    ],
)
def test_explain_shows_the_kind_and_what_follows_from_it_under_the_settings(cli, text, options, expected):
    shown = " ".join(cli("explain", "--model", "words", *options, text).stdout.split())
    assert [part for part in expected if part not in shown] == []


def test_explain_shows_the_event_the_impact_and_whether_a_mention_counts(cli):
    def shown(text):
        return " ".join(cli("explain", "--model", "words", "--news", text).stdout.split())

    news = shown("Nike plunges 14% after it cuts its forecast")
    assert re.search(r"Event guidance, impact (0\.[7-9]\d|1\.00) .*This mention counts", news)
    filler = shown("Birchwood Advisors LLC Sells 12,400 Shares of Abbott Laboratories $ABT")
    assert "it is filler" in filler and "This mention does not count" in filler
