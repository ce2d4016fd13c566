"""Gathers the clues to whether a broker, an outlet or a holder is the subject of a text, or only its source."""

import re
from collections.abc import Iterator
from itertools import islice

from tickerstorm.companies.cashtags import SpansByCompany
from tickerstorm.companies.company import Company
from tickerstorm.companies.cues import CUES
from tickerstorm.companies.folding import fold
from tickerstorm.companies.headlines import JOINING
from tickerstorm.companies.registry import Registry
from tickerstorm.companies.weights import SUBJECT, Clues

Span = tuple[int, int]

SOURCE_TAGS = frozenset(("broker", "outlet"))
_TAGS = ("outlet", "broker", "finance")

_REACH_CHARS = 140
_MIN_HEADLINE_WORDS = 5
_MAX_OTHERS = 8
_BYLINE_BEFORE = re.compile(r"(?:\w ?[:|]|\s[-–—|~]+|\s\(|\[)\s*@?$")
_BYLINE_AFTER = re.compile(r"\s*(?:[)\]]|$|https?:|[#$]|\n)")
_HEADING_AFTER = re.compile(r"[)\]]?\s?:\s")
_OWN_TICKER = re.compile(r"[\w.,& ]{0,16}?\((?:\w+: ?)?\$?[A-Z.]{1,6}\)")
_STAFF_MEMBER = re.compile(r"['’]s [A-Z][a-z]+ [A-Za-z]")
_CASHTAG_BEFORE = re.compile(r"\$[A-Za-z.]+,? +$")
_POSSESSIVE = re.compile(r"['’]s\b")
_PUBLISHER = re.compile(r" [-–—|] ((?:[A-Z][\w'’.&]* ){1,4}(\w+))$", re.MULTILINE)
_FOOTER = re.compile(r"(?:The post .{0,300}?)? appeared first on .{0,80}")

_BEHIND = ("rates", "rated", "says", "foresees", "adjusts", "staff", "leaning", "will", "holds", "company_after")
_SECOND = ("own", "possessives", "passive_after", "staff", "leaning", "rating", "says")
_BEFORE = ("source_before", "quoting_before", "company_before", "staff")
_NO_SIGN = {"opens the text", "ends the text", "cashtag", "its own news", "behind: will", "behind: company_after"}
_OF_A_SOURCE = frozenset().union(
    *(CUES[kind] for kind in ("rates", "rated", "says", "adjusts", "staff", "leaning", "rating", "quoting_before"))
)


def without_credits(text: str, author: str | None) -> str:
    """An outlet's item with spaces in place of the publisher that ends its headline, and of a blog's footer."""
    if " appeared first on " in text:
        text = _FOOTER.sub(lambda footer: " " * len(footer[0]), text)
    headline = text.partition("\n")[0]
    publisher = _PUBLISHER.search(headline, max(len(headline) - _REACH_CHARS, 0))
    if author and headline.endswith((f" - {author}", f" | {author}")):
        credit = author
    elif publisher and publisher[2].lower() in CUES["publishers"]:
        credit = publisher[1]
    else:
        return text
    return headline.removesuffix(credit).ljust(len(headline)) + text[len(headline) :]


def place_to_judge(text: str, words: list[str], spans: list[Span], outlet: bool) -> Span | None:
    """Where a broker is first named outside a list of cashtags. None if a person's post has no sign of a source."""
    span = min((span for span in spans if not _is_in_row(text, *span)), default=None)
    if span is None or outlet or not _OF_A_SOURCE.isdisjoint(words):
        return span
    is_credit = _HEADING_AFTER.match(text, span[1]) or _BYLINE_AFTER.match(text, span[1])
    return span if is_credit and text[span[0]] != "$" else None


def _is_in_row(text: str, start: int, end: int) -> bool:
    if text[start] != "$" or text.endswith(("at ", "by "), 0, start):
        return False
    return text.startswith((" $", ", $"), end) or bool(_CASHTAG_BEFORE.search(text, max(start - 10, 0), start))


def clues(text: str, company: Company, span: Span, found: SpansByCompany, registry: Registry, outlet: bool) -> Clues:
    """The clues for the company at this span. `found` has all the companies in the text."""
    start, end = span
    left, right = text[max(start - _REACH_CHARS, 0) : start], text[end : end + _REACH_CHARS]
    if ticker := _OWN_TICKER.match(right):
        right = right[ticker.end() :]
    earlier = fold(left).split()
    later = [word for word in fold(right).split() if word[0] != "$" and word not in CUES["firm_suffix"]]
    before, (behind, second, *_) = earlier[-1] if earlier else "", [*later, "", ""]
    if left.rstrip()[-1:] in (".", "!", "?", ",", ";"):
        before = ""
    if right.lstrip()[:1] in ("!", "?", ";") or (right.startswith(". ") and behind not in CUES["holds"]):
        behind = second = ""
    nearby = {*earlier[-16:], *later[:14]}
    rating = not CUES["rating"].isdisjoint(nearby)
    others = [registry[other] for other in islice(found, _MAX_OTHERS) if other != company.id and found[other]]
    kind = next(tag for tag in _TAGS if tag in company.tags)

    cues = [f"behind: {cue}" for cue in _BEHIND if behind in CUES[cue]]
    cues += [f"{cue}, then {then}" for cue in cues for then in _SECOND if second in CUES[then]]
    cues += [f"before: {cue}" for cue in _BEFORE if before in CUES[cue]]
    if text[start] == "$":
        cues = [f"{cue}, as a cashtag" for cue in cues] + cues
    cues += _forms(text[start] == "$", left, right, bool(others) or len(earlier) >= _MIN_HEADLINE_WORDS)
    if not CUES["own_news"].isdisjoint(later[:4]):
        cues.append("its own news")
    if not CUES["holdings"].isdisjoint(nearby):
        cues.append("holdings")
    if earlier[-2:] == ["according", "to"] or not CUES["staff"].isdisjoint(earlier[-2:] + later[1:3]):
        cues.append("is quoted")
    if _gives_verdict(behind, second, later, rating, bool(others) or kind == "outlet"):
        cues.append("gives a verdict")
    cues += ["always"] if set(cues) - _NO_SIGN else ["always", "no sign of a source"]
    setting = f"{'another company' if others else 'alone'}{', rating' * rating}"
    flags = [*cues, *(f"{cue}, {each}" for cue in cues for each in (setting, kind))]
    flags += [f"before {before}", f"behind {behind}", f"behind {behind}_{second}", f"{kind}, {setting}"]
    flags += [f"second {second}"]
    if ticker or len(found[company.id]) > 1:
        flags.append("with its ticker")
    if any(text[at] == "$" for at, _ in found[company.id]):
        flags.append("has a cashtag")
    if not CUES["funds"].isdisjoint(later[:7]):
        flags.append("before a fund's name")
    for other in others:
        flags += _beside(text, start, end, found[other.id][0], not SOURCE_TAGS.isdisjoint(other.tags))
    return Clues(
        SUBJECT,
        f"source {'_'.join(fold(text[start:end]).split())}",
        company.id,
        start,
        end,
        dict.fromkeys(flags, 1.0),
        nearby,
        outlet,
    )


def _beside(text: str, start: int, end: int, other: Span, is_source: bool) -> Iterator[str]:
    sort = "a source" if is_source else "a company"
    follows = other[0] < start
    yield f"{'follows' if follows else 'leads'} {sort}"
    if JOINING.fullmatch(text, *((other[1], start) if follows else (end, other[0]))):
        yield f"listed with {sort}"


def _forms(is_cashtag: bool, left: str, right: str, has_headline: bool) -> Iterator[str]:
    if is_cashtag:
        yield "cashtag"
    elif _BYLINE_BEFORE.search(left[-8:]) and _BYLINE_AFTER.match(right):
        yield "byline" if has_headline else "early byline"
    elif _HEADING_AFTER.match(right):
        yield "heading"
    elif left.endswith(": "):
        yield "behind a heading"
    if _POSSESSIVE.match(right):
        yield "owner of a person" if _STAFF_MEMBER.match(right) else "owner"
    if not left.strip():
        yield "opens the text"
    elif _BYLINE_AFTER.match(right):
        yield "ends the text"


def _gives_verdict(behind: str, second: str, later: list[str], rating: bool, about_another: bool) -> bool:
    """Whether the words after a broker's name make it the one who speaks."""
    if behind in CUES["staff"]:
        return True
    if behind in CUES["rated"]:
        return bool(second) and second not in CUES["passive_after"]
    if behind in CUES["rates"]:
        return second not in CUES["own"]
    if second in CUES["own"]:
        return rating and behind in CUES["adjusts"] and second in CUES["possessives"]
    if behind in CUES["adjusts"]:
        # "cuts jobs" is its own news; "cuts Nike to sell" is not.
        return CUES["own_news"].isdisjoint(later[1:4]) and (rating or about_another)
    if behind in CUES["says"]:
        return (about_another or rating or behind in CUES["foresees"]) and CUES["own_news"].isdisjoint(later[1:4])
    return about_another and (behind in CUES["leaning"] or second in CUES["leaning"] or second in CUES["staff"])
