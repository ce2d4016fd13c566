"""Runs the example in docs/extending.md, and tries plug-ins that are wrong."""

import json
import re
import sys
import tomllib
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest

from tests.support import eventually
from tickerstorm import PolledSource, Post, Settings, TickerstormError, Unavailable, WholeTextModel
from tickerstorm.records import Link, Opinion, Word
from tickerstorm.sources.catalogue import mode_of, open_sources, source_names
from tickerstorm.store import open_store
from tickerstorm.text.own_model import CheckedModel

PAGE = (Path(__file__).parents[2] / "docs" / "extending.md").read_text(encoding="utf-8")
EXAMPLES = dict(re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.M | re.S))


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """The manual's package, as if it were installed with the manual's entry points."""
    (tmp_path / "desk.py").write_text(EXAMPLES["python"], encoding="utf-8")
    info = tmp_path / "desk-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: desk\nVersion: 1\n")
    groups = tomllib.loads(EXAMPLES["toml"])["project"]["entry-points"]
    lines = [f"[{group}]\n{name} = {value}\n" for group, points in groups.items() for name, value in points.items()]
    (info / "entry_points.txt").write_text("".join(lines))
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    yield tmp_path
    sys.modules.pop("desk", None)


@pytest.fixture
def start_own(start):
    def started(fetch, **members):
        own = type("Own", (PolledSource,), {"name": "own", "fetch": lambda self: fetch(), **members})
        return start(lambda settings, notebook, clock, _: own(settings, notebook, clock))

    return started


def test_the_manuals_source_and_model_score_each_note_once_across_a_restart(desk, run):
    store_url = f"sqlite:///{desk / 'store.db'}"
    with open_store(Settings(store=store_url)) as store:
        for mentions, (source, model) in enumerate([("desk:Notes", "desk:Signs"), ("desk", "signs")], 1):
            with (desk / "notes.txt").open("a") as notes:
                notes.write(f"$AAPL stock +++ after earnings call {mentions}\n")
            process = run("--source", source, "--model", model, "--store", store_url, "--set", "prior_weight=0")
            eventually(lambda: len(store.notes("seen:desk")) == mentions, 60)  # noqa: B023
            process.terminate()
            process.wait()
        assert [(update.company, update.mentions, update.score) for update in store.latest()] == [("AAPL", 2, 1.5)]
        assert "duplicate" not in store.counts()


def test_the_manuals_model_gives_words_that_add_up_and_takes_the_users_words(desk, cli):
    def mention(*arguments):
        result = cli("score", "-", "--model", "desk:Signs", *arguments, input='{"text": "$KO -- meh", "lang": "en"}')
        return json.loads(result.stdout)["mentions"][0]

    assert (mention()["label"], mention()["words"]) == ("negative", [{"word": "$KO -- meh", "at": 0, "value": -0.5}])
    (desk / "words.csv").write_text("meh,0.9\n")
    assert mention("--words", "words.csv")["sentiment"] == 0.9


def test_sources_are_named_with_commas_in_any_case_and_a_path_is_a_recording(desk):
    assert source_names(Settings(source=" News, DESK,desk:Notes,news,")) == ("news", "desk", "desk:Notes")
    (desk / "a,b.jsonl").touch()
    assert source_names(Settings(source="a,b.jsonl")) == (str(desk / "a,b.jsonl"),)
    assert [mode_of(name) for name in ("edgar", "desk", "demo", "a,b.jsonl")] == ["live", "live", "demo", "replay"]


def test_the_default_is_what_needs_no_key_and_filings_once_there_is_a_contact():
    assert source_names(Settings()) == ("news", "halts", "tickertick", "bluesky")
    assert source_names(Settings(source="Auto,x,news", contact="desk@example.com"))[3:] == ("bluesky", "edgar", "x")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("news,nwes", "no source 'nwes'.* demo, desk or package:Class"),
        ("", "no source ''"),
        ("demo,news", "modes differ"),
        ("desk,desk:Notes", "Two sources are called 'desk'"),
        ("dsek:Notes", "No module named 'dsek'"),
        ("desk:Nots", "no attribute 'Nots'"),
        ("desk:Signs", r"called with \(settings, notebook\)"),
        ("builtins:slice", "lacks name, mode, poll"),
    ],
)
def test_a_wrong_source_is_explained(desk, notebook, source, message):
    with pytest.raises(TickerstormError, match=message):
        open_sources(Settings(source=source), notebook)


def test_a_model_that_cannot_be_loaded_is_explained(cli):
    result = cli("explain", "$KO soars", "--model", "no_such:Model")
    assert result.exit_code == 1 and "Cannot load the model no_such:Model" in result.stderr


def test_a_wrong_post_is_counted_once_and_stops_no_other(start_own, clock):
    now = datetime.fromtimestamp(clock.now, UTC)
    wrong = [Post(1, "A number for an id", now), Post("2", "No time zone", now.replace(tzinfo=None)), {"id": "3"}]
    reader = start_own(lambda: [*wrong, Post("4", "Later", now + timedelta(minutes=11)), Post("5", "Sound", now)])
    assert [(post.id, post.network) for post in reader.read(1)] == [("own:5", "own")]
    reader.tick_until(clock, lambda: "Later" in reader.texts)
    assert reader.dropped == {"malformed": 3}


def test_a_source_that_says_it_is_an_outlet_gives_news(start_own):
    (post,) = start_own(lambda: [Post("1", "Apple warns", datetime.now(UTC))], is_outlet=True).read(1)
    assert (post.id, post.network, post.author, post.fresh) == ("own:1", "news", "own", True)


def test_a_source_that_raises_is_reported_without_its_secrets_and_tried_again(start_own, clock):
    faults = [Unavailable("The desk is closed.", 1000), *[OSError("https://desk.example/?key=hidden")] * 2]

    def fetch():
        if faults:
            raise faults.pop()
        yield Post("1", "Sound", datetime.now(UTC))

    reader = start_own(fetch)
    assert re.search(r"raised OSError at \S+test_plugins.py, line \d+\. Trying", reader.state("reconnecting"))
    reader.tick_until(clock, lambda: reader.state("reconnecting") == "The desk is closed. Trying again in 1000 s.")
    reader.tick_until(clock, lambda: reader.posts, step_s=1000)


class Fixed(WholeTextModel):
    version = "fixed"

    def __init__(self, opinion):
        self.overall = lambda *_: opinion

    def sentiment(self, text, lang):
        raise NotImplementedError


@pytest.mark.parametrize(
    "opinion",
    [
        Opinion(float("nan"), "neutral"),
        Opinion(7.0, "positive"),
        Opinion(0.5, "bullish"),
        Opinion(0.5, "positive", (Word("soars", 0, 0.5),)),
        Opinion(0.5, "positive", (Word("soars", 4, float("nan")),)),
        0.5,
    ],
)
def test_a_wrong_opinion_is_refused(opinion):
    with pytest.raises(ValueError):
        CheckedModel(Fixed(opinion)).about("$KO soars", "en", [Link("KO", "cashtag", ((0, 3),))])


def test_numpys_numbers_are_taken():
    opinion = Opinion(np.float32(0.5), "positive", (Word("soars", np.int64(4), np.float64(0.5)),))
    taken = CheckedModel(Fixed(opinion)).overall("$KO soars", "en", [])
    assert repr(taken) == repr(Opinion(0.5, "positive", (Word("soars", 4, 0.5),)))
