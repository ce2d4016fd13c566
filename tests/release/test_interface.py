"""All that the last release's manual shows is still there. Code may add to it, but demand nothing new."""

import json
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import pytest
import redis

import tickerstorm
from stand_ins.market import post
from tests.release import interface
from tests.release.conftest import RELEASES
from tests.support import run_cli
from tickerstorm import records
from tickerstorm.companies import Linker

SECRETS = ["x_token", "redis_password", "webhook_url", "serve_token"]
PAGES = ["/", "/alerts", "/try", "/company/NVDA", "/docs"]
KEYS = {
    "latest": "hash",
    "updates": "stream",
    "alerts": "stream",
    "events": "stream",
    "ranking": "zset",
    "dead-letters": "stream",
}
CHANNELS = {"scores:NVDA": "update", "alerts": "alert", "events": "event", "heartbeat": "heartbeat"}
PUBLIC_NAMES = (
    "Alert Event Gap Mention PolledSource Post ScoredPost Settings TickerstormError Unavailable Update WholeTextModel "
    "Word score subscribe"
)
RECORDS = {
    "Post": "id text created_at lang author followers retweets url companies network",
    "ScoredPost": "id created_at lang dropped sentiment label kind mentions",
    "Mention": "company via sentiment label retweet follower score words",
    "Update": "company score",
    "Alert": "reason",
    "Gap": "stream",
    "Batch": "posts position",
    "SourceHealth": "name state detail figures",
    "Link": "company",
}


@pytest.fixture(scope="module")
def released():
    """What the manual shows of the commands, settings, routes and messages, as `record.py` keeps it."""
    return json.loads((Path(__file__).with_name(RELEASES[-1]) / "interface.json").read_bytes())


def accepts_as_much(now, then):
    return (
        now.get("takes_value") == then.get("takes_value")
        and now["required"] <= then["required"]
        and now["many"] >= then["many"]
        and (not now["choices"] or (then["choices"] and set(now["choices"]) >= set(then["choices"])))
    )


def test_every_command_keeps_its_arguments_and_flags(released):
    today = interface.commands()
    for name, then in released["commands"].items():
        arguments, flags = today[name]["arguments"], today[name]["flags"]
        assert len(arguments) >= len(then["arguments"]), name
        assert all(map(accepts_as_much, arguments, then["arguments"])), name
        for flag, was in then["flags"].items():
            assert flag in flags and accepts_as_much(flags[flag], was), f"{name} {flag}"
        added = [*arguments[len(then["arguments"]) :], *(flags[flag] for flag in flags.keys() - then["flags"].keys())]
        assert not any(one["required"] for one in added), name


def test_every_setting_takes_its_old_values_from_its_variable(released, monkeypatch):
    for name, values in released["settings"].items():
        assert hasattr(tickerstorm.Settings(), name)
        for value in [value for value in values if value not in (None, [])]:
            if name == "alerts":
                written = json.dumps(value)
            else:
                written = ",".join(value) if isinstance(value, list) else str(value)
            with monkeypatch.context() as patch:
                patch.setenv(f"TICKERSTORM_{name.upper()}", written)
                loaded = json.loads(msgspec.json.encode(getattr(tickerstorm.Settings.load(), name)))
            if name == "alerts":
                loaded = [{field: rule.get(field) for field in was} for rule, was in zip(loaded, value, strict=True)]
            assert loaded == value, name


@pytest.mark.parametrize("name", SECRETS)
def test_every_secret_is_read_from_its_variable_or_its_file(name, monkeypatch, tmp_path):
    monkeypatch.setenv(f"TICKERSTORM_{name.upper()}", "from-the-variable")
    assert tickerstorm.Settings.load().secret(name) == "from-the-variable"
    (tmp_path / "secret").write_text("from-the-file\n")
    monkeypatch.setenv(f"TICKERSTORM_{name.upper()}_FILE", str(tmp_path / "secret"))
    assert tickerstorm.Settings.load().secret(name) == "from-the-file"


def test_every_route_keeps_its_parameters_and_every_page_opens(released, old_sqlite):
    with interface.serving(old_sqlite) as address:
        today = interface.routes(address)
        for page in PAGES:
            assert b"<html" in interface.fetch(address + page)
    for route, then in released["routes"].items():
        assert today[route].keys() >= then.keys(), route
        assert all(then.get(name) for name, required in today[route].items() if required), route


def test_the_python_names_are_there_with_the_fields_that_the_manual_names():
    assert set(tickerstorm.__all__) >= set(PUBLIC_NAMES.split())
    assert all(getattr(tickerstorm, name) for name in PUBLIC_NAMES.split())
    for name, fields in RECORDS.items():
        assert set(getattr(records, name).__struct_fields__) >= set(fields.split()), name


def test_what_the_manual_passes_by_position_keeps_its_place():
    word = tickerstorm.Word("beats", 6, 0.5)
    opinion = records.Opinion(0.5, "positive", (word,))
    assert (word.word, word.at, word.value) == ("beats", 6, 0.5)
    assert (opinion.sentiment, opinion.label, opinion.words) == (0.5, "positive", (word,))
    assert records.Opinion(0, "neutral").words == ()
    assert tickerstorm.Unavailable("what happened", 30).retry_after_s == 30
    assert tickerstorm.Post(id="1", text="all that a post needs", created_at=datetime.now(UTC))
    assert records.Batch(posts=[], position="1")


def test_the_manuals_calls_of_score_and_subscribe_work(redis_server, open_market, monkeypatch):
    monkeypatch.setenv("TICKERSTORM_MODEL", "words")
    (mention,) = tickerstorm.score({"text": "$MSFT beats estimates and raises guidance", "followers": 20_000}).mentions
    assert (mention.company, mention.label) == ("MSFT", "positive") and mention.score > 0
    assert [result.dropped for result in tickerstorm.score(["$AAPL beats estimates", None])] == [None, "malformed"]
    open_market(redis_server.url).feed([post(1)])
    with closing(tickerstorm.subscribe(redis_server.url, companies=["AAPL", "UMI.BR"])) as messages:
        assert next(messages).company == "AAPL"


def test_every_message_keeps_its_fields(released):
    today = interface.messages()
    for name, fields in released["messages"].items():
        assert set(today[name]) >= set(fields), name


def test_redis_keeps_its_keys_and_channels(released, redis_server, monkeypatch):
    link, broken = Linker.link, []

    def fail_on_one_text(self, text, *rest, **named):
        broken.append(text)
        if text == broken[0]:
            raise ValueError("a step that fails")
        return link(self, text, *rest, **named)

    with redis.Redis(port=redis_server.port, decode_responses=True) as client, client.pubsub() as listener:
        listener.psubscribe("tickerstorm:*")
        assert listener.get_message(timeout=30)["type"] == "psubscribe"
        monkeypatch.setattr(Linker, "link", fail_on_one_text)
        played = run_cli("demo", "--no-serve", "--speed", 0, "--model", "words", "--store", redis_server.url)
        assert played.exit_code == 0, played.stderr
        heard = {one["channel"]: json.loads(one["data"]) for one in iter(lambda: listener.get_message(timeout=1), None)}

        assert {key: client.type(f"tickerstorm:{key}") for key in KEYS} == KEYS
        for channel, message in CHANNELS.items():
            fields = heard[f"tickerstorm:{channel}"]
            assert {*fields, *fields.get("source", ())} >= set(released["messages"][message]), channel
        latest = json.loads(client.hget("tickerstorm:latest", "NVDA"))
        assert latest == heard["tickerstorm:scores:NVDA"]
        assert latest in [json.loads(entry["data"]) for _, entry in client.xrange("tickerstorm:updates")]
        assert client.zscore("tickerstorm:ranking", "NVDA") == pytest.approx(latest["score"])
