"""Tells a post's language. Its words, CLD2 and the source's tag each cast votes, in units of Zipf frequency."""

import re
import string
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import pycld2

from tickerstorm.settings import Settings

FREQUENCIES = Path(__file__).with_name("word_frequencies.tsv")
UNKNOWN = "und"

ENGLISH_PRIOR = 1.0
TAG_VOTES = 1.5
SURE_VOTES = 2.5
GUESS_VOTES = 0.7
"""CLD2's votes when it is sure, and when it guesses. It says English far too readily, so that is always a guess."""

CLEAR_LEAD = 1.5
"""English wins without asking CLD2 once its words and the tag put it this far ahead."""

NAME_SHARE = 0.6
TICKER_SHARE = 0.3
"""How much a word counts when it may be a name (capitalised, or a hashtag) or a ticker (a few capitals)."""

_SAMPLE_CHARS = 600
_CACHED_CHUNKS = 60_000
_CACHED_PROSE = 2048
_PLAIN_CHUNKS = 8
_NOT_WORDS = ("http:", "https:", "@", "$")
_FIGURES = string.digits + string.punctuation
_NOISE = re.compile(r"https?:\S*|www\.\S+|(?<!\w)\w*[@$][\w.]+|&\w+;")
_WORD = re.compile(r"(?<!\w)#?(?:(?i:qu|[cdjlmnst])'(?=\w)|[^\W\d_]+(?:'[^\W\d_]+)?(?!\w))")
_OTHER_SCRIPT = re.compile("[\u0370-\u1cff\u3040-\ud7ff]")
_NOT_ENGLISH_LETTER = re.compile("[\u00c0-\u1fff\u3040-\ud7ff]")
_CODES = {"in": "id", "iw": "he", "nb": "no", "un": UNKNOWN, "xx": UNKNOWN, "xxx": UNKNOWN, "sco": "en", "af": "nl"}
"""Old codes that X and CLD2 still use, and CLD2's own. It takes much short Dutch for Afrikaans."""

Ballot = tuple[str, dict[str, float]]
"""The words in a run of non-spaces, and their votes for each language."""

_BLANK: Ballot = ("", {})


def affixes(word: str) -> tuple[str, ...]:
    return (f"{word[:4]}-", f"-{word[-4:]}") if len(word) > 5 else ()


class _Leads(dict[str, float]):
    """Maps a run of non-spaces to the lead that it gives English over any other language. It fills as it is asked."""

    def __init__(self) -> None:
        self._ballots: dict[str, Ballot] = {"RT": _BLANK}
        lines = FREQUENCIES.read_text(encoding="utf-8").splitlines()
        rows = dict(line.split("\t") for line in lines if line[0] != "#")
        self.english, self.foreign = (_as_written(rows.pop(name).split()) for name in ("english", "foreign"))
        self.languages = {votes[:2] for votes in rows}
        self._votes = {word: votes for votes, words in rows.items() for word in words.split()}

    def __missing__(self, chunk: str) -> float:
        if chunk.startswith(_NOT_WORDS):
            return 0.0
        if len(self) >= _CACHED_CHUNKS:
            self.clear()
            self._ballots = {"RT": _BLANK}
        others = self.ballot(chunk)[1].copy()
        lead = others.pop("en", 0.0) - (max(others.values()) if others else 0.0)
        self[chunk] = lead = lead if chunk.isascii() else lead - len(_OTHER_SCRIPT.findall(chunk))
        return lead

    def ballot(self, chunk: str) -> Ballot:
        if chunk in self._ballots:
            return self._ballots[chunk]
        if chunk.startswith(_NOT_WORDS) or not chunk.strip(_FIGURES):
            return _BLANK
        words = [chunk] if chunk.isalpha() else _WORD.findall(_NOISE.sub(" ", chunk).replace("’", "'"))
        votes: dict[str, float] = {}
        for word in words:
            like_ticker = len(word) == 1 or (len(word) <= 4 and word.isupper())
            share = TICKER_SHARE if like_ticker else 1.0 if word[0].islower() else NAME_SHARE
            key = word.strip("#'").casefold()
            cast = (self._votes.get(key) or " ".join([self._votes.get(each, "") for each in affixes(key)])).split()
            for lang, count in zip(cast[::2], cast[1::2], strict=True):
                votes[lang] = votes.get(lang, 0.0) + share * float(count)
        self._ballots[chunk] = ballot = (" ".join([word for word in words if word[0] != "#"]), votes)
        return ballot


def _as_written(words: list[str]) -> frozenset[str]:
    return frozenset(words + [word.title() for word in words if len(word) > 2] + [w.upper() for w in words if w[4:]])


class LanguageDetector:
    def __init__(self, settings: Settings) -> None:
        self._trust_tags = settings.trust_language_tags
        self._langdetect = _Langdetect() if settings.detector == "langdetect" else None
        self._leads = _Leads()

    def detect(self, text: str, tag: str | None = None) -> str:
        """An ISO 639 code, or `und`. A text of only cashtags, numbers or emoji counts as English.

        A tag is believed unless the text speaks against it: Bluesky's is the author's default, and X gives a list of
        cashtags any language at all.
        """
        if not self._trust_tags:
            tag = None
        elif tag and tag != "en":
            tag = _code(tag)
        leads = self._leads
        sample = text[:_SAMPLE_CHARS]
        chunks = sample.split()
        if not chunks:
            return UNKNOWN
        if self._langdetect and not tag:
            prose = " ".join(_WORD.findall(_NOISE.sub(" ", sample)))
            return self._langdetect.detect(prose) if prose else "en"
        if (
            len(chunks) >= _PLAIN_CHUNKS
            and (tag == "en" or len(leads.english.intersection(chunks)) > 1)
            and leads.foreign.isdisjoint(chunks)
            and (sample.isascii() or not _NOT_ENGLISH_LETTER.search(sample))
        ):
            return "en"
        if sum(map(leads.__getitem__, chunks)) + (TAG_VOTES if tag == "en" else 0.0) >= CLEAR_LEAD:
            return "en"
        return self._elected([ballot for ballot in map(leads.ballot, chunks) if ballot[0] or ballot[1]], tag)

    def _elected(self, ballots: list[Ballot], tag: str | None) -> str:
        if not ballots:
            return "en"
        votes: dict[str, float] = defaultdict(float)
        for _, cast in ballots:
            for lang, count in cast.items():
                votes[lang] += count
        prose = " ".join([words for words, _ in ballots])
        sure = _cld2(prose, guess=False)
        guess = sure if sure != UNKNOWN else _cld2(prose, guess=True)
        if not prose.isascii() and 4 * len(_OTHER_SCRIPT.findall(prose)) > max(len(prose), 4):
            return guess if guess not in (UNKNOWN, "en") else tag if tag and tag != "en" else UNKNOWN
        if sure in self._leads.languages:
            votes[sure] += GUESS_VOTES if sure == "en" else SURE_VOTES
        elif sure != UNKNOWN:
            # A language with no list here has only CLD2's word, which is worth little for a few names in a row.
            votes[sure] += len(ballots) - 3
        elif guess != "en" and guess in self._leads.languages:
            votes[guess] += GUESS_VOTES
        if tag and (tag == guess or tag in votes):
            votes[tag] += TAG_VOTES
        votes["en"] += ENGLISH_PRIOR
        return max(votes, key=votes.__getitem__)


def _code(tag: str) -> str | None:
    """The language in a tag such as `en-GB`. X's tags for no language at all (`und`, `qst`, `zxx`) give None."""
    code = tag.strip().lower().replace("_", "-").partition("-")[0]
    return _CODES.get(code, code) if len(code) == 2 and code not in ("un", "xx") else None


@lru_cache(_CACHED_PROSE)
def _cld2(prose: str, guess: bool) -> str:
    try:
        code = pycld2.detect(prose, isPlainText=True, bestEffort=guess)[2][0][1].partition("-")[0]
    except pycld2.error:
        return UNKNOWN
    return str(_CODES.get(code, code))


class _Langdetect:
    """langdetect, with a seed of its own so that a text always gets the same answer."""

    def __init__(self) -> None:
        from langdetect.detector_factory import PROFILES_DIRECTORY, DetectorFactory
        from langdetect.lang_detect_exception import LangDetectException

        self._factory = DetectorFactory()
        self._factory.load_profile(PROFILES_DIRECTORY)
        self._factory.set_seed(0)
        self._failure = LangDetectException

    def detect(self, prose: str) -> str:
        detector = self._factory.create()
        detector.append(prose)
        try:
            return _code(detector.detect()) or UNKNOWN
        except self._failure:
            return UNKNOWN
