"""Makes a notice of each entry in EDGAR's lists of the latest filings."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from tickerstorm.companies.company import read_rows
from tickerstorm.records import FILINGS, NEWS_IMPACT, OPINION_IMPACT, Post
from tickerstorm.sources.feeds.entries import FeedEntry
from tickerstorm.sources.feeds.links import web_link

FORMS = ("8-K", "6-K", "SCHEDULE 13D", "424B5")

OTHER_EVENT = "filing"
"""For a filing that does not say what happened, such as an 8-K's item 8.01, Other Events."""

WEIGHTY_IMPACT = 0.6
"""For news that a holder wants at once, but whose size the filing's kind does not tell."""

_TITLE = re.compile(rf"({'|'.join(FORMS)})(/A)? - (.+) \((\d{{1,10}})\) \((\w[\w ]*)\)")
_ACCESSION = re.compile(r"\d{10}-\d{2}-\d{6}")
_ITEM = re.compile(r"^Item (\d\.\d\d):? ?(.*)", re.MULTILINE)
_EXHIBITS = "9.01"
_ITEMS_WITH_RELEASE = {"2.02", "7.01", "8.01", _EXHIBITS}


class Filing(NamedTuple):
    notice: Post
    """All that the list tells."""
    document: Literal["release", "prospectus"] | None
    """What to look for among its documents."""


def filings_of(entries: Sequence[FeedEntry], url: str, now: float) -> Iterator[Filing]:
    """A joint filing has an entry, and so a notice, for each company. A Schedule 13D is about its subject alone."""
    titled = [(entry, title, _accession(entry)) for entry in entries if (title := _TITLE.fullmatch(entry.title))]
    holders = {accession: title[3] for _, title, accession in titled if title[5] == "Filed by"}
    for entry, title, accession in titled:
        form, amended, company, cik, role = title.groups("")
        if role == "Filed by":
            continue
        notice = Post(
            id=f"{accession}:{int(cik)}",
            text=f"{company} filed a {form}{amended}",
            created_at=datetime.fromtimestamp(min(entry.at or now, now), UTC),
            lang="en",
            author="SEC EDGAR",
            network=FILINGS,
            companies=(f"CIK:{int(cik)}",),
            event=OTHER_EVENT,
            url=web_link(entry.link, url),
            impact=OPINION_IMPACT,
        )
        if form == "8-K":
            yield _current_report(notice, f"{company} filed an 8-K{amended}", dict(_ITEM.findall(entry.summary)))
        elif form == "6-K":
            yield Filing(notice, "release")
        elif form == "424B5":
            text = f"{company} filed a prospectus for an offering (424B5)"
            yield Filing(replace(notice, text=text, event="financing", impact=NEWS_IMPACT), "prospectus")
        else:
            act = "amended its report of a stake" if amended else "reports a stake of over 5%"
            text = f"{holders.get(accession, 'An investor')} {act} in {company} (Schedule 13D{amended})"
            impact = OPINION_IMPACT if amended else WEIGHTY_IMPACT
            yield Filing(replace(notice, text=text, event="ownership", impact=impact), None)


def _current_report(notice: Post, opening: str, items: dict[str, str]) -> Filing:
    subjects = "; ".join(f"{subject} (item {item})" for item, subject in items.items() if item != _EXHIBITS)
    known = [_events()[item] for item in _events() if item in items] or [(OTHER_EVENT, OPINION_IMPACT)]
    text = f"{opening}{': ' if subjects else ''}{subjects}"
    notice = replace(notice, text=text, event=known[0][0], impact=max(impact for _, impact in known))
    return Filing(notice, None if _ITEMS_WITH_RELEASE.isdisjoint(items) else "release")


def _accession(entry: FeedEntry) -> str:
    found = _ACCESSION.search(f"{entry.id} {entry.summary}")
    return found[0] if found else entry.id or entry.link


@cache
def _events() -> dict[str, tuple[str, float]]:
    """The event and impact for each item number. A filing of several items takes the first event in this order."""
    rows = read_rows(Path(__file__).with_name("items.tsv"))
    return {item: (event, float(impact)) for item, event, impact, _ in rows}
