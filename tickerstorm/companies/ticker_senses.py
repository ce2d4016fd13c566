"""Gathers the clues to whether a word is a ticker without its dollar sign, as in "HOOD calls printing"."""

import functools
import re

from tickerstorm.companies import bare_tickers, senses, vectors
from tickerstorm.companies.cues import CUES
from tickerstorm.companies.folding import fold
from tickerstorm.companies.names import Occurrence
from tickerstorm.companies.weights import TICKER, Clues

_TALKED_OF = 0.5
_MAX_NAME_WORDS = 6
_CAPITALS_BEFORE = re.compile(r"(?<![$\w])[A-Z]{2,}[ ,.!'’-]{1,2}$")
_CAPITALS_BEHIND = re.compile(r"[ ,.!'’-]{1,2}[A-Z]{2,}\b")
_LOWER_CASE_WORD = re.compile(r"(?:^|\s)[A-Za-z][a-z]{2}")
_FIGURE = re.compile(r":? (?:[+−-]\d|\$\d|\d[\d.]*(?:[cp%]\b|%|/\d)|(?:to|at|is at|up|down) \$?\d)", re.IGNORECASE)
_PART_OF_CODE = re.compile(r"[-.]?\d|['’][a-rt-z]|&\w|[-*][A-Za-z]")


def clues(occurrence: Occurrence, scene: senses.Scene) -> Clues | bool:
    """The same as `senses.clues`, for a ticker."""
    text, words, beside, others, outlet = scene.text, scene.words, scene.beside, scene.others, scene.outlet
    alias, start, end = occurrence.alias, occurrence.start, occurrence.end
    written, sign, company = text[start:end], text[start - 1 : start], alias.company
    commonness, popularity = bare_tickers.usage(alias.text)
    if sign in ("@", "&") or not written.isascii():
        return False
    if scene.settled:
        return written.isupper() or commonness < bare_tickers.WORD_ZIPF
    if others and popularity == 1 and commonness < bare_tickers.WORD_ZIPF and written.isupper():
        return True
    near = words[max(occurrence.first - senses.WINDOW_WORDS, 0) : occurrence.after + senses.WINDOW_WORDS]
    if popularity < _TALKED_OF and not (others or outlet) and len(beside) == 1 and _words_of_trade().isdisjoint(near):
        return False
    before, behind = senses.neighbours(text, words, occurrence)
    nearby = senses.context(words, occurrence)
    is_word, size = commonness >= bare_tickers.WORD_ZIPF, min(len(written), 4)
    sort = "word" if is_word else f"{size} letters"
    traders = min(len(CUES["traders"] & nearby), 3)
    market = min(vectors.closeness(vectors.vector("+market"), nearby), 3.0)
    features = {
        "always": 1.0,
        sort: 1.0,
        "commonness": max(commonness - 2.0, 0.0),
        "popularity": popularity,
        f"popularity, {sort}": popularity,
        "known": "known" in company.tags,
        "cashtag means something else": "?" in company.marks.get(f"${alias.text}", ""),
        "traders' words": traders**0.5,
        "market words": market**0.5,
        f"no word of trade, {sort}": not (traders or market),
        "the company's words": min(vectors.closeness(vectors.of_company(company), nearby), 2.0),
        "another meaning's words": min(vectors.closeness(vectors.vector(alias.words[0]), nearby), 2.0),
        "everyday words": min(vectors.closeness(vectors.vector("+everyday"), nearby), 2.0),
        "another company": others,
        "another popular ticker": any(_is_popular_ticker(other) for other in beside if other.start != start),
        "size": company.size / 3,
        "in news": outlet,
        "short post": len(words) <= senses.SHORT_POST_WORDS,
        "opens the post": not occurrence.first,
        "ticker_after": behind in CUES["ticker_after"],
        "ticker_before": before in CUES["ticker_before"],
        "act_after": behind in CUES["act_after"],
        "noun_before": before in CUES["noun_before"],
        "figure behind": bool(_FIGURE.match(text, end)),
        "part of a code": sign in ("-", ".") or bool(_PART_OF_CODE.match(text, end)),
        f"before {before}": 1.0,
        f"behind {behind}": 1.0,
    }
    if not written.isupper():
        features[f"no capitals, {sort}"] = 1.0
    elif _CAPITALS_BEFORE.search(text, max(start - 20, 0), start) or _CAPITALS_BEHIND.match(text, end):
        shouted = not _LOWER_CASE_WORD.search(text, max(start - 60, 0), end + 60)
        features[f"{'all in capitals' if shouted else 'beside capitals'}, {sort}"] = 1.0
    if sign == "#":
        features["hashtag"] = 1.0
    elif sign == "(" and text.startswith(")", end):
        earlier = words[max(occurrence.first - _MAX_NAME_WORDS, 0) : occurrence.first]
        features["in brackets"] = 1.0
        features["behind its name"] = any(o.alias.company is company and o.start < start for o in beside)
        features["behind its first word"] = not set(fold(company.name).split()[:1]).isdisjoint(earlier)
    return Clues(TICKER, f"${alias.text}", company.id, start, end, features, nearby, outlet)


@functools.cache
def _words_of_trade() -> frozenset[str]:
    return CUES["traders"].union(CUES["ticker_after"], vectors.vector("+market"))


def _is_popular_ticker(occurrence: Occurrence) -> bool:
    commonness, popularity = bare_tickers.usage(occurrence.alias.text)
    return occurrence.alias.is_ticker and popularity >= _TALKED_OF and commonness < bare_tickers.WORD_ZIPF
