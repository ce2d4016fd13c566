"""Reads what a filing's documents say: a press release's headline and opening, or what a prospectus offers."""

import re
from urllib.parse import urljoin, urlsplit

from msgspec.structs import replace

from tickerstorm.records import DECISIVE_IMPACT, NEWS_IMPACT, OPINION_IMPACT, Post
from tickerstorm.sources.edgar.filings import WEIGHTY_IMPACT, Filing
from tickerstorm.sources.feeds.entries import Page
from tickerstorm.sources.feeds.headlines import item_text

MAX_HEAD_PARAGRAPHS = 60
MAX_HEADLINE_CHARS = 300
MIN_OPENING_WORDS = 8

_TYPES = {"release": ("EX-99.1", "EX-99.01", "EX-99"), "prospectus": ("424B5",)}
_TEXT_FILE = re.compile(r"(?i)\.(html?|txt)$")

_LETTERHEAD = re.compile(
    r"(?i)^(ex(hibit)?[ -]?99|for (immediate |further |more )?(release|information)|(press|news|media) release\W*$)"
    r"|\bcontacts?\b.{0,20}(:|$)|^.{0,30}\b(investor|media) relations|@|www\.|\d{3}\W{1,2}\d{3}\W\d{4}"
    r"|\b[A-Z]{2},? \d{5}\b|^\(?(nyse|nasdaq)\b.{0,30}$"
    r"|^not for (release|distribution|publication)|^[\w.,]+ \d{1,2},? (\w+ )?20\d\d$"
)
_STREET = re.compile(
    r"(?i)(\d+|one) .{0,60}\b(st(reet)?|ave(nue)?|r(oa)?d|dr(ive)?|way|blvd|boulevard|plaza|suite|floor)\b"
)
_LABEL = re.compile(r"(?i)^(ex(hibit)?[ -]?99[.\d]*|for immediate release|(press|news) release)\W+")
_TELLS = re.compile(r"(?i)\b(today|announced|reported)\b|/PRNewswire|\((business wire|globe newswire)\)")
_DATELINE = re.compile(r"(?i)^.{0,90}\b20\d\d\b.{0,30}(--|[—–-] )")
_RUNS_ON = re.compile(r"(?i)(\b(and|of|for|to|in|with|the|an?|on|its|as|at|by|from|quarter|year|fiscal)|[,;&])$")

_OFFERED = (
    (r"\bconvertible (senior )?(notes|debentures)", "convertible notes", NEWS_IMPACT),
    (
        r"\b(notes|bonds|debentures)\b(,? series \w+,?)? due\b|\bdebt securities|medium-term notes",
        "debt",
        OPINION_IMPACT,
    ),
    (r"\bpreferred (stock|shares)", "preferred shares", OPINION_IMPACT),
    (r"\b(common (stock|shares|units)|ordinary shares|american depositary shares)", "shares", WEIGHTY_IMPACT),
)
_AT_THE_MARKET = re.compile(r"(?i)\bat.the.market\b|\b(sales|distribution) agreement")


def document_path(filing: Filing, index: Page) -> str | None:
    """Where the wanted document is on EDGAR's host, by the index's table of documents and their types."""
    for kind in _TYPES[filing.document or "release"]:
        for cells, link in index.rows:
            # A document with inline XBRL is linked through a viewer. The description may be another one's type.
            path = urlsplit(urljoin(filing.notice.url or "", link.removeprefix("/ix?doc="))).path
            if kind in (cell.upper() for cell in cells[3:4] or cells) and _TEXT_FILE.search(path):
                return path
    return None


def told_by(filing: Filing, document: Page) -> Post:
    """The post with what the document adds, if it adds anything."""
    head = document.paragraphs[:MAX_HEAD_PARAGRAPHS]
    return _offering(filing.notice, head) if filing.document == "prospectus" else _release(filing.notice, head)


def _release(notice: Post, paragraphs: list[str]) -> Post:
    """Slides and statements are filed as exhibit 99.1 too, and have no headline above an opening paragraph."""
    prose = [at for at, text in enumerate(paragraphs) if at and _is_prose(text)]
    telling = (at for at in prose if _DATELINE.match(paragraphs[at]) or _TELLS.search(paragraphs[at][:400]))
    opening = next(telling, prose[0] if prose else None)
    if opening is None or not (headline := _headline(paragraphs[:opening])):
        return notice
    # A company words its bankruptcy kindly, so the form's own item stands.
    impact = notice.impact if notice.impact == DECISIVE_IMPACT else None
    return replace(notice, text=item_text(headline, paragraphs[opening]), event=None, impact=impact, lang=None)


def _is_prose(text: str) -> bool:
    words = text.split()
    is_sentence = text.endswith((".", ":", '."', ".”")) and sum(map(str.islower, words)) > len(words) / 3
    signs = is_sentence, len(words) >= MIN_OPENING_WORDS and is_sentence, _DATELINE.match(text), _TELLS.search(text)
    return sum(map(bool, signs)) >= 2


def _headline(lines: list[str]) -> str:
    """The first line of some length below the letterhead, with the lines onto which it runs."""
    lines = [_LABEL.sub("", line) for line in lines]
    for at, line in enumerate(lines):
        is_name = re.search(r"(?i)\b(inc|corp(oration)?|ltd|limited|plc|n\.v|s\.a|llc|company)\.?$", line)
        words = line.split()
        if len(words) < 3 or (is_name and len(words) < 6) or _STREET.match(line):
            continue
        if _LETTERHEAD.search(line) or len(line) > MAX_HEADLINE_CHARS:
            continue
        for following in lines[at + 1 : at + 3]:
            if not (_RUNS_ON.search(line) or following[:1].islower()) or len(line + following) > MAX_HEADLINE_CHARS:
                break
            line = f"{line} {following}"
        return line
    return ""


def _offering(notice: Post, paragraphs: list[str]) -> Post:
    """The cover names first what is offered. Whatever else it names is what that converts into, or ranks beside."""
    cover = " ".join(paragraphs)
    named = [
        (found.start(), kind, impact)
        for pattern, kind, impact in _OFFERED
        if (found := re.search(pattern, cover, re.I))
    ]
    if not named:
        return notice
    _, offered, impact = min(named)
    if offered == "shares" and _AT_THE_MARKET.search(cover):
        offered, impact = "shares, to be sold over time at the market", NEWS_IMPACT
    return replace(notice, text=notice.text.replace("an offering", f"an offering of {offered}"), impact=impact)
