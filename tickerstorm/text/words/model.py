"""Turns the weights that the reader found into an opinion for each company."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from math import exp, sqrt
from operator import itemgetter
from pathlib import Path

from tickerstorm.errors import TickerstormError
from tickerstorm.languages import files_named
from tickerstorm.records import Link, Opinion
from tickerstorm.settings import Settings
from tickerstorm.text.opinion import NEUTRAL_BAND, NO_OPINION, shared_out
from tickerstorm.text.words.lexicon import Lexicon, class_files
from tickerstorm.text.words.reader import Mark, read
from tickerstorm.text.words.scope import LONG_TEXT, SENTENCE_REACH, Clause, clauses, owned

TABLES = files_named("words.tsv")
LANGUAGES = tuple(TABLES)

TAG_SHARE = 0.7
"""How much of the opinion around it goes to a company that is only tagged."""

RIVAL_SHARE = 0.7
"""How much of the opposite opinion goes to the second company of a comparison."""

_FAINTEST = 0.005
_MAX_CACHED = 400
_WEIGHT = itemgetter(2)


def scale(count: int) -> float:
    """What the weights of so many terms are multiplied by, so that length alone makes no opinion."""
    return sqrt(16 / (count + 6))


class WordsModel:
    def __init__(self, settings: Settings) -> None:
        self._tables = _tables(settings.model_dir)
        self._lexicons: dict[str, Lexicon] = {}
        digest = hashlib.sha256()
        for lang, table in self._tables.items():
            for path in (*class_files(lang), table):
                digest.update(path.read_bytes())
        self.version = f"words-{digest.hexdigest()[:6]}"
        # Retweets and robots bring the same text in bursts.
        self._about_again = lru_cache(maxsize=1024)(self._about)

    def about(self, text: str, lang: str, links: Sequence[Link]) -> list[Opinion]:
        read_it = self._about_again if len(text) <= _MAX_CACHED else self._about
        return [*read_it(text, lang, *links)]

    def _about(self, text: str, lang: str, *links: Link) -> list[Opinion]:
        lexicon = self._lexicon(lang)
        marks, landmarks = read(text, links, lexicon)
        found = clauses(marks, landmarks)
        if not found or (len(found) == 1 and len(marks) <= LONG_TEXT):
            return [_opinion(text, marks, lexicon)] * len(links)
        opinions: dict[tuple[int, ...], Opinion] = {}
        owners = owned(found, links)
        for indexes in owners:
            if indexes not in opinions:
                own = [found[index] for index in indexes]
                # A company that a feed names, and the text does not, takes what the text says as a whole.
                opinions[indexes] = _scoped(text, marks, own, lexicon) if own else _opinion(text, marks, lexicon)
        return [opinions[indexes] for indexes in owners]

    def overall(self, text: str, lang: str, links: Sequence[Link]) -> Opinion:
        lexicon = self._lexicon(lang)
        return _opinion(text, read(text, links, lexicon)[0], lexicon)

    def _lexicon(self, lang: str) -> Lexicon:
        """Another language is read with the English table, which knows emoji, numbers and traders' slang."""
        lang = lang if lang in LANGUAGES else "en"
        if lang not in self._lexicons:
            self._lexicons[lang] = Lexicon(lang).load(self._tables[lang])
        return self._lexicons[lang]


def _tables(model_dir: str | None) -> dict[str, Path]:
    """A language that the user's folder lacks keeps the shipped table."""
    if model_dir is None:
        return TABLES
    given = Path(model_dir).expanduser()
    for folder in (given / "words", given):
        if own := {lang: path for lang in LANGUAGES if (path := folder / f"{lang}.tsv").is_file()}:
            return TABLES | own
    raise TickerstormError(
        f"model_dir {model_dir} holds no en.tsv or other table; `python -m training.words --out DIR` writes them."
    )


def _scoped(text: str, marks: list[Mark], own: list[Clause], lexicon: Lexicon) -> Opinion:
    first = own[0]
    if len(own) == 1 and not first.mirrored and first.last + 2 < first.stop < first.end - 1:
        # With several companies about, a later sentence may be about any of them, so the company's own comes first.
        opinion = _opinion(text, marks[first.start : first.stop], lexicon)
        if opinion.label != "neutral":
            return opinion
    direct = [clause for clause in own if not clause.mirrored]
    terms: list[Mark] = []
    done = 0
    for clause in direct or own:
        terms += marks[max(clause.start, done) : clause.end]
        done = clause.end if clause.end > done else done
    if not direct:
        return _opinion(text, terms, lexicon, -RIVAL_SHARE)
    opinion = _opinion(text, terms, lexicon)
    if opinion.label == "neutral" and first.is_tag(text) and all(clause.is_tag(text) for clause in own[1:]):
        around = marks[max(first.first - 2 * SENTENCE_REACH, 0) : first.first + 2 * SENTENCE_REACH]
        return _opinion(text, around, lexicon, TAG_SHARE)
    return opinion


def _opinion(text: str, marks: Sequence[Mark], lexicon: Lexicon, share: float = 1.0) -> Opinion:
    """The sentiment is the chance that the terms are positive less the chance that they are negative."""
    shares = [(at, end, weight.real * share) for at, end, weight in marks if weight.real]
    if not shares:
        return NO_OPINION
    total = sum(map(_WEIGHT, marks)) * scale(len(marks))
    value, force = total.real, total.imag + lexicon.base_force
    top = force + abs(value) if force + abs(value) > 0 else 0.0
    positive, negative = exp(force + value - top), exp(force - value - top)
    sentiment = share * (positive - negative) / (positive + negative + exp(-top))
    if _FAINTEST < (size := abs(sentiment)) < NEUTRAL_BAND:
        # The lean of a neutral post is mostly noise, and there are many of them: only its sign is kept whole.
        sentiment *= max((size / NEUTRAL_BAND) ** 2, _FAINTEST / size)
    return shared_out(text, shares, sentiment)
