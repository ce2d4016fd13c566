"""The labelled headlines, as lessons."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from tickerstorm.records import Link
from tickerstorm.text.spans import Span
from tickerstorm.text.worth.logits import EVENTS, IMPORTANCES
from training.headlines import MAX_LABELLED_COMPANIES, Row, labelled_sets
from training.lessons import Lesson, Question, chances_of, linker, one_of

UNLABELLED_LINK_WEIGHT = 0.7


@cache
def labelled_headlines() -> dict[str, list[Lesson]]:
    return {name: [_lesson(row) for row in rows] for name, rows in labelled_sets().items()}


def links_in(text: str) -> list[Link]:
    return linker().link(text, outlet=True)


def _lesson(row: Row) -> Lesson:
    """A company has the spans that the linker gives it, so that the lesson looks as the stream will."""
    text, questions = row["text"], []
    links = links_in(text)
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
            if link.via != "product" and len(row["companies"]) < MAX_LABELLED_COMPANIES:
                # The labels leave out a broker, a publisher, a holder and a word that was wrongly linked.
                questions.append(passing(link.spans, UNLABELLED_LINK_WEIGHT))
    return Lesson(text, row["lang"], tuple(taken), tuple(questions))


def _question(spans: tuple[Span, ...], company: Mapping[str, Any]) -> Question:
    importance, events = IMPORTANCES[company["importance"]], {company["event"]}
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
