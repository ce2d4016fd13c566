import json

import pytest

from tests.topics.conftest import many


@pytest.fixture
def run(talk, cli):
    posts = (
        many(4, "$UAL lost my bag \x1b[2J[red]") + many(3, "$UAL lost our bags") + many(2, "$F recalls trucks", hour=30)
    )
    store = talk(posts).settings.store
    return lambda *arguments: cli(*arguments, "--store", store)


def test_topics_are_printed_as_a_table_or_as_json(run):
    assert [topic["term"] for topic in json.loads(run("topics", "ual", "--json").stdout)[:2]] == ["bag", "lost"]
    table = run("topics", "United Airlines", "--until", "2026-03-02").stdout
    assert "[red]" in table
    assert "\x1b" not in table


def test_suggested_synonyms_can_be_used_as_they_are(run, tmp_path):
    suggested = run("synonyms").stdout
    assert "bag\tbags\n" in suggested
    (tmp_path / "synonyms.tsv").write_text(suggested)
    found = json.loads(run("topics", "UAL", "--json", "--synonyms", tmp_path / "synonyms.tsv").stdout)
    assert {topic["term"]: topic["count"] for topic in found}["bag"] == 7


def test_events_are_listed(run):
    assert "2026-03-03 06:00" in run("events").stdout
    assert [event["event"] for event in json.loads(run("events", "F", "--json").stdout)] == ["recall"]


@pytest.mark.parametrize(
    "arguments",
    [("topics", "UAL", "--since", "1h"), ("related", "zorblat"), ("events", "UAL"), ("events", "--min-mentions", "3")],
)
def test_an_empty_answer_is_said_in_words_and_is_still_json(run, arguments):
    result = run(*arguments, "--json")
    assert (result.exit_code, json.loads(result.stdout)) == (0, [])
    assert "in that period" in result.stderr


@pytest.mark.parametrize("arguments", [("related", "?!"), ("related", ""), ("topics", "UAL", "--noise", "missing.txt")])
def test_a_mistake_gets_a_message(run, arguments):
    result = run(*arguments)
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: ")
