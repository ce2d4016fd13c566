"""Turns posts into examples of a doubtful name or ticker that does or does not mean its company.

Labelled posts are few. The rest of the examples are made from real posts in ways that settle the label: a name beside
its own cashtag means the company, as does a cashtag that has lost its sign. A word in talk of games does not.
"""

import random
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from tickerstorm.companies import Linker, bare_tickers, load_registry
from tickerstorm.companies.cashtags import CASHTAG
from tickerstorm.companies.company import read_rows
from tickerstorm.companies.cues import everyday_words
from tickerstorm.companies.weights import SUBJECT, TICKER, Clues
from tickerstorm.settings import Settings
from training.companies import posts

_CAPITALS = re.compile(r"(?<![$\w@#/])[A-Z]{2,5}\b")
_SMALL_WORD = re.compile(r"(?<= )[a-z]{3,5}(?= )")
_TITLED = re.compile(r"(?<![@#/\w])[A-Z][a-z]{3,}\b(?!['’/])")
_FILLINGS = 12
_PRICE_TARGET = "TGT"
"""Beside its own cashtag, "target" is still mostly a price."""


class Example(NamedTuple):
    source: str
    text: str
    clues: Clues
    meant: bool


class Doubts:
    """Shows all that the linker would have to weigh in a text."""

    def __init__(self) -> None:
        self._seen: list[Clues] = []
        self._meant: Container[str] = ()
        self.linker = Linker(Settings(), judge=self._note)

    def of(self, text: str, outlet: bool = False, meant: Container[str] = ()) -> list[Clues]:
        """The doubtful names of the companies in `meant` are taken to hold, as are famous ones, so that a
        broker's role is weighed beside the companies that it would really have."""
        self._seen, self._meant = [], meant
        self.linker.link(text, outlet=outlet)
        return self._seen

    def _note(self, clues: Clues) -> bool:
        self._seen.append(clues)
        return clues.question == SUBJECT or clues.company in self._meant or clues.features.get("often confirmed", 0) > 1


class Examples:
    def __init__(self, seed: int = 0) -> None:
        self._random = random.Random(seed)
        self._doubts = Doubts()
        self._linker = self._doubts.linker
        self._registry = load_registry(Settings())
        self._tickers = sorted(t for t in self._registry.cashtags if bare_tickers.is_candidate(t, self._registry))
        self._texts = list(posts.real())
        self._random.shuffle(self._texts)

    def all(self) -> list[Example]:
        return [
            *self._written(),
            *self._labelled(),
            *capped(self._beside_their_cashtags(), 12),
            *capped(self._in_place_of_famous_names(), 3),
            *capped(self._without_their_signs(), 10),
            *capped(self._in_place_of_abbreviations(), 4),
            *capped(self._shouted(), 10),
            *self._in_everyday_posts(),
            *capped(self._in_place_of_common_words(), 6),
        ]

    def _of(self, source: str, text: str, company: str, meant: bool, ticker: bool | None = None) -> list[Example]:
        """The company's first doubtful name in a text, and its first ticker, or only the sort that is asked for."""
        found: dict[str, Example] = {}
        for clues in self._doubts.of(text):
            if clues.company == company and clues.question != SUBJECT and ticker in (None, clues.question == TICKER):
                found.setdefault(clues.question, Example(source, text, clues, meant))
        return list(found.values())

    def _written(self) -> Iterator[Example]:
        for path in sorted(posts.LABELS.glob("*-model-written.tsv")):
            for company, meant, text in read_rows(path):
                yield from self._of(path.stem.removesuffix("-model-written"), text, company, meant == "company")

    def _labelled(self) -> Iterator[Example]:
        texts = {posts.digest(text): text for text in self._texts}
        for digest, company, meant in read_rows(posts.LABELS / "real-model-labelled.tsv"):
            yield from self._of("real", texts[digest], company, meant == "company")

    def _tagged(self, most: int) -> Iterator[tuple[str, re.Match[str], str]]:
        """Each post with a few cashtags, with one of them and its company."""
        for text in self._texts:
            if 0 < len(tags := list(CASHTAG.finditer(text))) <= most:
                tag = self._random.choice(tags)
                if company := self._registry.by_ticker(tag[0]):
                    yield text, tag, company

    def _beside_their_cashtags(self) -> Iterator[Example]:
        for text, _, company in self._tagged(1):
            rest = " ".join(CASHTAG.sub("", text).replace("()", "").split()).lstrip("-: ")
            if company != _PRICE_TARGET:
                yield from self._of("beside its cashtag", rest, company, True, ticker=False)

    def _in_place_of_famous_names(self) -> Iterator[Example]:
        """News of the little-known is written as news of the famous is, of which there is far more."""
        names = [(c.id, name) for c in self._registry for name in c.names[:3] if c.marks.get(name, "").count("?") > 1]
        names = [(company, name) for company, name in names if name.isalpha() and name.lower() in everyday_words()]
        for text in self._texts:
            if "$" not in text and not posts.real()[text].startswith(("unlabelled/b", "unlabelled/t")):
                links = [link for link in self._linker.link(text) if link.via == "name"]
                if links and len(links[0].spans) == 1 and links[0].spans[0][0] == 0:
                    company, name = self._random.choice(names)
                    yield from self._of("in place of a name", name + text[links[0].spans[0][1] :], company, True, False)

    def _word_like_names(self) -> list[tuple[str, str]]:
        """The names of one word that mostly mean something else, the most doubtful twice."""
        marked = ((c.id, name, c.marks.get(name, "").count("?")) for c in self._registry for name in c.names)
        return [
            (company, name)
            for company, name, doubt in marked
            if name.isalpha() and name.istitle()
            for _ in range(doubt - 1)
        ]

    def _in_everyday_posts(self) -> Iterator[Example]:
        names, tickers = (
            self._word_like_names(),
            [(self._registry.cashtags[t], t) for t in self._tickers if _has_other_uses(t)],
        )
        odds = [_odds_of_other_use(ticker) * (1 + 4 * bare_tickers.usage(ticker).popularity) for _, ticker in tickers]
        for line in (posts.LABELS / "not-a-company-model-written.txt").read_text(encoding="utf-8").splitlines()[1:]:
            is_ticker = "ABBR" in line
            for company, word in self._random.choices(*((tickers, odds) if is_ticker else (names,)), k=_FILLINGS):
                yield from self._of(
                    "everyday", line.replace("ABBR", word).replace("NAME", word), company, False, is_ticker
                )

    def _in_place_of_common_words(self) -> Iterator[Example]:
        names = self._word_like_names()
        for text in posts.away_from_markets():
            words = [word for word in _TITLED.finditer(text) if word[0].lower() in everyday_words()]
            if words and not self._registry.by_name((word := self._random.choice(words))[0]):
                company, name = self._random.choice(names)
                changed = text[: word.start()] + name + text[word.end() :]
                yield from self._of("in place of a word", changed, company, False, ticker=False)

    def _without_their_signs(self) -> Iterator[Example]:
        for text, tag, company in self._tagged(2):
            # Feeds put a cashtag before or behind a headline, where nobody would write a bare ticker.
            if posts.real()[text].startswith("unlabelled/t") and tag[0].isupper() and len(text) < 200:
                bare = text.replace(tag[0], tag[0][1:]) if self._random.random() < 0.3 else CASHTAG.sub(_unsigned, text)
                yield from self._of("without its sign", bare, company, True, ticker=True)

    def _in_place_of_abbreviations(self) -> Iterator[Example]:
        odds = [_odds_of_other_use(ticker) for ticker in self._tickers]
        talk = posts.away_from_markets()
        news = [text for text in self._texts if posts.real()[text] == "train/events-en" and "$" not in text]
        drawn = iter(self._random.choices(self._tickers, odds, k=len(talk) + len(news)))
        for text, least_zipf in (*((text, 0.0) for text in talk), *((text, 2.5) for text in news)):
            ticker, word = next(drawn), _CAPITALS.search(text)
            has_other_uses = _has_other_uses(ticker) and bare_tickers.usage(ticker).commonness >= least_zipf
            if word and has_other_uses and not self._registry.by_ticker(word[0]):
                changed = text[: word.start()] + ticker + text[word.end() :]
                yield from self._of(
                    "in place of an abbreviation", changed, self._registry.cashtags[ticker], False, True
                )

    def _shouted(self) -> Iterator[Example]:
        """An everyday word that is a ticker too, put in capitals for emphasis or with the whole post."""
        words = {ticker.lower() for ticker in self._tickers} & everyday_words()
        for text in self._texts:
            if word := next((word for word in _SMALL_WORD.finditer(text) if word[0] in words), None):
                company = self._registry.cashtags[word[0].upper()]
                if company not in [found.id for found in self._registry.by_name(word[0])]:
                    stressed = text[: word.start()] + word[0].upper() + text[word.end() :]
                    changed = text.upper() if self._random.random() < 0.5 else stressed
                    yield from self._of("shouted", changed, company, False, ticker=True)


def _has_other_uses(ticker: str) -> bool:
    commonness, popularity = bare_tickers.usage(ticker)
    return popularity < 1 or commonness >= bare_tickers.WORD_ZIPF


def _odds_of_other_use(ticker: str) -> float:
    """The commoner a ticker's letters are, the more often they stand for something else."""
    return float(2.5 ** max(min(bare_tickers.usage(ticker).commonness, 4.0), 1.5))


def _unsigned(cashtag: re.Match[str]) -> str:
    return cashtag[0][1:]


def capped(examples: Iterable[Example], most: int) -> Iterator[Example]:
    """At most so many for each name or ticker, or the weights would be all about Apple."""
    counts: Counter[tuple[str, bool]] = Counter()
    for example in examples:
        counts[key := (example.clues.spelling, example.meant)] += 1
        if counts[key] <= most:
            yield example
