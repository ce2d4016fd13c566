"""Turns headlines into examples of a doubtful name, ticker or broker.

Beside the labelled ones, examples are made from real headlines in ways that settle the label: a word that a headline
writes in lower case is no name, also once it has a capital, and any name may stand where a sure one does.
"""

import random
import re
from collections.abc import Iterator
from functools import cached_property

from tickerstorm.companies import load_registry, name_uses
from tickerstorm.companies.company import DATA, keyed_rows, read_rows
from tickerstorm.companies.cues import CUES, everyday_words
from tickerstorm.companies.folding import fold
from tickerstorm.companies.roles import SOURCE_TAGS
from tickerstorm.companies.weights import NAME, SUBJECT, Clues
from tickerstorm.settings import Settings
from training.companies import posts
from training.companies.examples import Doubts, Example, capped
from training.datasets import market_tweets
from training.headlines import MAX_LABELLED_COMPANIES, Row, feed_items, labelled_sets

_SUBSTITUTIONS = 7000
_FILLINGS = 8
_AS_HEADLINE = ("headline", True), ("headline as a post", False)
_TICKER_IN_BRACKETS = re.compile(r" \(((?:\w+: ?)?[A-Z.]{1,7})\)")
_LONG_WORD = re.compile(r"(?<![\w'’$])[a-zà-ÿ]{4,}\b")


class HeadlineExamples:
    def __init__(self, seed: int = 0) -> None:
        self._random = random.Random(seed)
        self._doubts = Doubts()
        self._registry = registry = load_registry(Settings())
        self._labelled_rows = [row for rows in labelled_sets().values() for row in rows]
        labelled = {row["text"] for row in self._labelled_rows}
        self._texts = [item["text"] for item in feed_items() if item["text"] not in labelled]
        self._random.shuffle(self._texts)
        self._names = [(c.id, name) for c in registry for name in c.names if c.is_doubtful(name) and c.size]
        sure = [company for company in registry if "known" in company.tags and not company.is_doubtful(company.name)]
        self._brokers = [(company.id, company.name) for company in sure if self._may_be_source(company.id)]
        self._firms = [company.name for company in sure if not self._may_be_source(company.id)]

    def all(self) -> list[Example]:
        return [
            *self._labelled(),
            *self._labelled_doubts(),
            *capped(self._put_in_title_case(), 60),
            *capped(self._in_lower_case(), 40),
            *capped(self._beside_their_tickers(), 4),
            *self._in_place_of_names(),
            *self._in_place_of_words(),
            *self._brokers_in_place_of_others(),
            *self._brokers_in_written_lines(),
        ]

    def _labelled(self) -> Iterator[Example]:
        """People also post headlines, and save them in files that do not say that they are news."""
        for row in self._labelled_rows:
            text = row["text"]
            seen = {clues.company for clues in self._doubts.of(text, outlet=True)}
            # With a broker's doubtful name taken to hold, its role is weighed too.
            meant = {company for company in seen if self._is_labelled(row, company) or self._may_be_source(company)}
            for source, outlet in _AS_HEADLINE:
                for clues in self._doubts.of(text, outlet, meant):
                    if (holds := self._holds(row, clues)) is not None:
                        yield Example(source, text, clues, holds)

    def _labelled_doubts(self) -> Iterator[Example]:
        """Places in headlines and tweets on which earlier weights were unsure."""
        tweets = {posts.digest(text): text for text in (*posts.real(), *(text for _, text in market_tweets()))}
        news = {posts.digest(text): text for text in self._texts}
        for digest, question, company, at, holds in read_rows(posts.LABELS / "doubts-model-labelled.tsv"):
            text = news.get(digest) or tweets.get(digest, "")
            for source, outlet in _AS_HEADLINE if digest in news else (("real", False),):
                for clues in self._doubts.of(text, outlet, [company]):
                    if (clues.question, clues.company, clues.start) == (question, company, int(at)):
                        yield Example(source, text, clues, holds == "yes")

    def _is_labelled(self, row: Row, company: str) -> bool:
        return any(self._registry.by_ticker(each["ticker"] or "") == company for each in row["companies"])

    def _may_be_source(self, company: str) -> bool:
        return not SOURCE_TAGS.isdisjoint(self._registry[company].tags)

    def _holds(self, row: Row, clues: Clues) -> bool | None:
        """None where the labels do not tell: they leave out products, sources, and any company after the fifth."""
        company, written = self._registry[clues.company], fold(row["text"][clues.start : clues.end]).split()
        names = [
            fold(each["name"]).split()
            for each in row["companies"]
            if self._is_labelled({"companies": [each]}, company.id)
        ]
        if names:
            in_name = any(word in name for name in names for word in written)
            return True if clues.question != NAME or (in_name and self._is_only_use(row["text"], clues)) else None
        if len(row["companies"]) >= MAX_LABELLED_COMPANIES or "product" in clues.features:
            return None
        if any(fold(each["name"]).split() == written for each in row["companies"]):
            return None  # A namesake, or a ticker that the labels have wrong.
        may_be_source = clues.question != SUBJECT and self._may_be_source(company.id)
        return None if may_be_source else False

    def _is_only_use(self, text: str, clues: Clues) -> bool:
        return fold(text).count(fold(text[clues.start : clues.end])) == 1

    def _put_in_title_case(self) -> Iterator[Example]:
        for text in filter(_is_sentence, self._texts):
            if len(titled := _title_case(text)) == len(text):
                for clues in self._doubts.of(titled, outlet=True):
                    if clues.question == NAME and text[clues.start : clues.end].islower():
                        yield Example("put in title case", titled, clues, False)

    def _in_lower_case(self) -> Iterator[Example]:
        """An outlet gives a name its capital."""
        famous = re.compile(rf"\b(?:{'|'.join(keyed_rows(DATA / 'name_traits.tsv'))})\b")
        for text in filter(_is_sentence, filter(famous.search, self._texts)):
            for clues in self._doubts.of(text):
                if clues.question == NAME and "lower case" in clues.features:
                    yield Example("in lower case", text, clues, False)

    def _beside_their_tickers(self) -> Iterator[Example]:
        for text in self._texts:
            if (ticker := _TICKER_IN_BRACKETS.search(text)) and (company := self._registry.by_ticker(ticker[1])):
                without = text[: ticker.start()] + text[ticker.end() :]
                for clues in self._doubts.of(without, outlet=True):
                    is_its_name = (clues.company, clues.question) == (company, NAME) and clues.end <= ticker.start()
                    if is_its_name and self._is_only_use(without, clues):
                        yield Example("beside its ticker", without, clues, True)

    def _in_place_of_names(self) -> Iterator[Example]:
        """A name is drawn as often as headlines are likely to mean its company by it."""
        odds = [
            (_uses(name).confirmed + 0.1 * 2 ** self._registry[company].size) ** 0.6 for company, name in self._names
        ]
        for (text, span), name in zip(
            self._subjects, self._random.choices(self._names, odds, k=_SUBSTITUTIONS), strict=False
        ):
            yield from self._replaced("in place of a headline's name", NAME, text, span, name, True)

    def _in_place_of_words(self) -> Iterator[Example]:
        names = [
            (company, name) for company, name in self._names if name.istitle() and name.lower() in everyday_words()
        ]
        drawn = self._random.choices(names, [(_uses(name).lower + 0.3) ** 0.6 for _, name in names], k=_SUBSTITUTIONS)
        for text, name in zip(filter(_is_sentence, self._texts), drawn, strict=False):
            words = [word.span() for word in _LONG_WORD.finditer(text) if word[0] not in CUES["phrase_ends"]]
            if words and len(titled := _title_case(text)) == len(text):
                span = self._random.choice(words)
                yield from self._replaced("in place of a headline's word", NAME, titled, span, name, False)

    def _brokers_in_place_of_others(self) -> Iterator[Example]:
        """A listed broker is the subject where another company was, and the source where an unlisted one was."""
        unlisted = (posts.LABELS / "unlisted-sources.txt").read_text(encoding="utf-8").splitlines()[1:]
        pattern = re.compile(rf"\b(?:{'|'.join(map(re.escape, unlisted))})\b(?! (?:Research|Securities|Capital|Group))")
        named = [(text, match.span()) for text in (*self._texts, *posts.real()) if (match := pattern.search(text))]
        for meant, places in ((True, self._subjects), (False, named)):
            for text, span in self._random.sample(places, min(len(places), _SUBSTITUTIONS // 2)):
                name = self._random.choice(self._brokers)
                for example in self._replaced("broker in another's place", SUBJECT, text, span, name, meant):
                    yield example._replace(clues=example.clues._replace(outlet=self._random.random() < 0.7))

    def _brokers_in_written_lines(self) -> Iterator[Example]:
        for meant, line in read_rows(posts.LABELS / "sources-model-written.txt") * _FILLINGS:
            (company, bank), (_, rival) = self._random.sample(self._brokers, 2)
            text = line.replace("BANK", bank).replace("RIVAL", rival).replace("FIRM", self._random.choice(self._firms))
            text = _title_case(text) if self._random.random() < 0.3 else text
            for clues in self._doubts.of(text, outlet=self._random.random() < 0.5):
                if (clues.question, clues.company) == (SUBJECT, company):
                    yield Example("written sources", text, clues, meant == "yes")

    @cached_property
    def _subjects(self) -> list[tuple[str, tuple[int, int]]]:
        """Headlines, each with the span of a sure name."""
        subjects = []
        for text in self._texts[: 4 * _SUBSTITUTIONS]:
            links = [] if "(" in text or "$" in text else self._doubts.linker.link(text, outlet=True)
            sure = [link for link in links if link.via == "name" and not self._may_be_source(link.company)]
            if spans := [link.spans[0] for link in sure if len(link.spans) == 1]:
                subjects.append((text, self._random.choice(spans)))
        return subjects

    def _replaced(
        self, source: str, question: str, text: str, span: tuple[int, int], name: tuple[str, str], meant: bool
    ) -> Iterator[Example]:
        changed = text[: span[0]] + name[1] + text[span[1] :]
        for clues in self._doubts.of(changed, outlet=True):
            if (clues.question, clues.company, clues.start) == (question, name[0], span[0]):
                yield Example(source, changed, clues, meant)


def _uses(name: str) -> name_uses.Uses:
    return name_uses.uses("_".join(fold(name).split()))


def _is_sentence(text: str) -> bool:
    return not text.islower() and len(_LONG_WORD.findall(text)) > 2


def _title_case(text: str) -> str:
    return re.sub(r"(?<![\w'’])[a-z]\w{3,}", lambda word: word[0].capitalize(), text)
