"""The headlines, labelled for each company or not at all, as lessons."""

import csv
import gzip
import hashlib
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from tickerstorm.records import NEWS, Link, Post
from tickerstorm.text.spans import Span
from tickerstorm.text.worth.logits import EVENTS, IMPORTANCES
from training.datasets import OWN_DATA, market_tweets, public_data, texts_of, unlabelled_sets
from training.lessons import Lesson, Question, chances_of, linker, one_of

COLLECTIONS = ("feeds", "searches", "tagged", "world", "releases", "dutch", "french")
MEASURED_FROM = "2026-05"
"""Later headlines are kept for measuring."""

MAX_LABELLED_COMPANIES = 5
UNLABELLED_LINK_WEIGHT = 0.7

_SIGNS = {"P": "positive", "N": "negative", "U": "neutral"}
_FIELDS = ("name", "ticker", "label", "event", "importance")

Row = dict[str, Any]


@cache
def labelled_headlines() -> dict[str, list[Lesson]]:
    """Each set by name: the public one, and each table in training/data/news."""
    public = public_data() / "train/news-2026-model-labelled.jsonl"
    sets = {public.stem: [json.loads(line) for line in public.read_bytes().splitlines()]}
    sets |= {path.stem: list(_table(path)) for path in sorted((OWN_DATA / "news").glob("*.tsv"))}
    return {name: [_lesson(row, name.startswith(("news", "headlines"))) for row in rows] for name, rows in sets.items()}


@cache
def feed_items() -> list[Row]:
    """The different headlines that may be learned from, in the order of their files."""
    kept_out = {text for path in (public_data() / "dev").glob("news-*.jsonl") for text in texts_of(path)}
    items: dict[str, Row] = {}
    for name in COLLECTIONS:
        with gzip.open(public_data() / f"news/{name}.jsonl.gz") as file:
            for row in map(json.loads, file):
                text = row["text"].partition("\n")[0]
                if row.get("created_at", "") < MEASURED_FROM and text not in kept_out:
                    items.setdefault(text, row | {"text": text, "lang": row.get("lang", "en"), "from": name})
    return list(items.values())


def links_in(text: str, from_outlet: bool = True) -> list[Link]:
    return linker().link_post(Post("", text, datetime.now(UTC), network=NEWS if from_outlet else "plain"))


@cache
def _by_hash() -> dict[str, Row]:
    """Real texts are other people's, so a table holds only a hash of each."""
    posts = [text for texts in unlabelled_sets().values() for text in texts] + [text for _, text in market_tweets()]
    rows = [*({"text": text, "lang": "en"} for text in posts), *feed_items()]
    return {hashlib.sha256(row["text"].encode()).hexdigest()[:16]: row for row in rows}


def _table(path: Path) -> Iterator[Row]:
    lines = [line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("# ")]
    for cells in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        given = [dict(zip(_FIELDS, each.split("|"), strict=True)) for each in cells["labels"].split(";") if each != "-"]
        companies = [
            each | {"label": _SIGNS[each["label"]], "event": each["event"].strip("-") or None} for each in given
        ]
        if "text" in cells:
            yield {"text": cells["text"].replace("\\n", "\n"), "lang": path.stem[-2:], "companies": companies}
        elif row := _by_hash().get(cells["hash"]):
            yield row | {"companies": companies}


def _lesson(row: Row, from_outlet: bool) -> Lesson:
    """A company has the spans that the linker gives it, so that the lesson looks as the stream will."""
    text, questions = row["text"], []
    links = links_in(text, from_outlet)
    taken: list[Span] = []
    for company in row["companies"]:
        named = [found.span() for found in re.finditer(rf"(?<!\w){re.escape(company['name'])}(?!\w)", text)]
        own = [link for link in links if link.company == company["ticker"] or _overlap(link.spans, named)]
        links = [link for link in links if link not in own]
        spans = sorted(span for link in own for span in link.spans) or named
        if spans and not _overlap(spans, taken):
            taken += spans
            questions.append(_question(tuple(spans), company))
    for link in links:
        if not _overlap(link.spans, taken):
            taken += link.spans
            if link.via != "product" and from_outlet and len(row["companies"]) < MAX_LABELLED_COMPANIES:
                # The labels leave out a broker, a publisher, a holder and a word that was wrongly linked.
                questions.append(passing(link.spans, UNLABELLED_LINK_WEIGHT))
    return Lesson(text, row["lang"], tuple(taken), tuple(questions))


def _question(spans: tuple[Span, ...], company: Mapping[str, Any]) -> Question:
    importance, events = IMPORTANCES[int(company["importance"])], {company["event"]}
    # Among posts, bare figures are an event of their own, and so is the date of a call, which here is filler.
    if company["event"] == "earnings":
        events.add("financials")
    elif importance == "filler":
        events |= {"earnings", "legal"}
    return Question(spans, chances_of(company["label"]), 1.0, one_of({importance}, IMPORTANCES), one_of(events, EVENTS))


def passing(spans: tuple[Span, ...], weight: float = 1.0) -> Question:
    return Question(spans, chances_of("neutral"), weight, one_of({"filler"}, IMPORTANCES), one_of({None}, EVENTS))


def _overlap(some: Sequence[Span], others: Sequence[Span]) -> bool:
    return any(start < other_end and other_start < end for start, end in some for other_start, other_end in others)
