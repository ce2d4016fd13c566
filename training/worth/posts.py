"""What people's posts teach of events and importance. Their labels were made for other ends, so most are partial."""

import json
from collections.abc import Collection
from functools import cache

from tickerstorm.text.examples import Example
from tickerstorm.text.worth.logits import EVENTS, IMPORTANCES
from training.datasets import OWN_DATA, public_data, texts_of
from training.lessons import Lesson, Question, lesson_of, one_of

_OF_TOPIC: dict[str, set[str | None]] = {
    "analyst": {"analyst", "credit"},
    "dividend": {"dividend"},
    "earnings": {"earnings"},
    "financials": {"financials", "guidance"},
    "ipo": {"ipo"},
    "legal": {"legal"},
    "merger": {"merger"},
    "personnel": {"personnel", "layoffs"},
    "company-news": set(EVENTS) - {"analyst", "dividend", "earnings", "ipo", "legal", "merger", "personnel", "move"},
    "stock-movement": set(EVENTS) - {None, "earnings"},
    "stock-commentary": {None, "move"},
    "debt": {None, "financing", "credit", "bankruptcy"},
}
"""The events that a post of each topic in events-en may tell of. The other topics are about no company."""

_TALK = {"opinion"}
_NOT_FILLER = {"opinion", "news", "decisive"}


@cache
def labelled_posts() -> dict[str, list[Lesson]]:
    topics = map(json.loads, (public_data() / "train/events-en.jsonl").read_bytes().splitlines())
    recent = [*map(json.loads, (public_data() / "train/recent-model-labelled-en.jsonl").read_bytes().splitlines())]
    traders = [row for row in recent if row["from"].startswith("traders") and row["kind"] == "market"]
    sets = {
        "events-en": [
            _lesson(row["text"], "en", _TALK if row["label"] == "stock-commentary" else (), _events(row["label"]))
            for row in topics
        ],
        "real-opinions": [_lesson(row["text"], "en", _NOT_FILLER, ()) for row in traders if row["label"] != "neutral"],
        "real-customers": [_lesson(row["text"], "en", _TALK, {None}) for row in recent if row["kind"] == "consumer"],
        "written-events": [
            _lesson(text, "en", _NOT_FILLER, {event})
            for event, text in (line.split("\t") for line in _lines("events/events-model-written-en.tsv"))
        ],
        "written-no-events": [
            _lesson(text, "en", _TALK, {None}) for text in _lines("events/no-event-model-written-en.txt")
        ],
    }
    for lang in ("en", "fr", "nl"):
        customers = _lines(f"kind/consumer-model-written-{lang}.txt")
        sets[f"written-customers-{lang}"] = [_lesson(text, lang, _TALK, {None}) for text in customers]
        opinions = texts_of(OWN_DATA / f"posts-model-written-{lang}.jsonl")
        sets[f"written-opinions-{lang}"] = [_lesson(text, lang, _NOT_FILLER, ()) for text in opinions]
    talk = texts_of(OWN_DATA / "traders-model-written-en.jsonl")
    sets["written-talk"] = [_lesson(text, "en", {"opinion", "news"}, {None, "move"}, 0.5) for text in talk]
    return sets


def _events(topic: str) -> set[str | None]:
    return _OF_TOPIC.get(topic, {None})


def _lines(name: str) -> list[str]:
    return (OWN_DATA / name).read_text(encoding="utf-8").splitlines()[1:]


def _lesson(
    text: str, lang: str, importances: Collection[str], events: Collection[str | None], weight: float = 1.0
) -> Lesson:
    known = one_of(importances, IMPORTANCES) if importances else None, one_of(events, EVENTS) if events else None
    return Lesson(text, lang, lesson_of(Example(text)).names, (Question((), None, weight, *known),))
