"""Tells a post's language. Its words, CLD2 and the source's tag each cast votes, in units of Zipf frequency."""

import re
from collections import defaultdict
from pathlib import Path

import pycld2

from tickerstorm.settings import Settings

FREQUENCIES = Path(__file__).with_name("word_frequencies.tsv")
UNKNOWN = "und"

UNLISTED = 2.8
"""The frequency taken for a word that a language's list lacks."""

AFFIX = 4
NAME_SHARE = 0.6
"""How much a capitalised word or a hashtag counts, since it may be a name."""

ENGLISH_PRIOR = 1.0
SURE_VOTES = 2.5
GUESS_VOTES = 0.7
TAG_VOTES = 1.5
CLEAR_LEAD = 1.5
"""English wins without asking CLD2 once its words and the tag put it this far ahead."""

_COMMON = 5.2
_FOREIGN_LEAD = 1.5
_SAMPLE_CHARS = 600
_CACHED_CHUNKS = 60_000
_NOISE = re.compile(r"https?:\S*|www\.\S+|\w*[@$][\w.]+|&\w+;")
_WORD = re.compile(r"(?<!\w)#?(?:(?i:qu|[cdjlmnst])'(?=\w)|[^\W\d_]+(?:'[^\W\d_]+)?(?!\w))")
_OTHER_SCRIPT = re.compile("[\u0370-\u1cff\u3040-\ud7ff]")
_CODES = {"in": "id", "iw": "he", "un": UNKNOWN, "xx": UNKNOWN, "xxx": UNKNOWN, "sco": "en", "af": "nl", "nb": "no"}
"""Old codes that X and CLD2 still use, and CLD2's own. It takes much short Dutch for Afrikaans."""

Votes = tuple[tuple[str, float], ...]


class _Ballots(dict[str, float]):
    """Maps a run of non-spaces to the lead that it gives English over any other language. It fills as it is asked."""

    def __init__(self) -> None:
        self.votes: dict[str, tuple[str, Votes]] = {}
        self.frequencies: dict[str, dict[str, float]] = defaultdict(dict)
        common: list[tuple[str, float]] = []
        for line in FREQUENCIES.read_text(encoding="utf-8").splitlines():
            if not line.startswith("#"):
                lang, zipf, words = line.split("\t")
                self.frequencies[lang] |= dict.fromkeys(words.split(), float(zipf) - UNLISTED)
                if float(zipf) >= _COMMON:
                    common += [(word, float(zipf) - UNLISTED) for word in words.split() if len(word) > 1]
        english = self.frequencies["en"]
        foreign = {word for word, count in common if count - english.get(word, 0.0) >= _FOREIGN_LEAD}
        self.foreign = foreign | {word.title() for word in foreign if len(word) > 2}

    def __missing__(self, chunk: str) -> float:
        if chunk.startswith(("http:", "https:", "@", "$")):
            return 0.0
        if len(self) >= _CACHED_CHUNKS:
            self.clear()
            self.votes.clear()
        votes = dict(self.cast(chunk)[1])
        lead = votes.pop("en", 0.0) - max(votes.values(), default=0.0)
        self[chunk] = lead = lead if chunk.isascii() else lead - len(_OTHER_SCRIPT.findall(chunk))
        return lead

    def cast(self, chunk: str) -> tuple[str, Votes]:
        """The words in a run of non-spaces, and their votes."""
        if chunk in self.votes:
            return self.votes[chunk]
        if chunk.startswith(("http:", "https:", "@", "$")) or chunk == "RT":
            return "", ()
        words = [chunk] if chunk.isalpha() else _WORD.findall(_NOISE.sub(" ", chunk).replace("’", "'"))
        votes: dict[str, float] = defaultdict(float)
        for word in words:
            key = word.strip("#'").casefold()
            share = 1.0 if word[0].islower() else NAME_SHARE
            if len(word) == 1 or (len(word) <= 4 and word.isupper()):
                share *= SHORT
            found = [(lang, listed[key]) for lang, listed in self.frequencies.items() if key in listed]
            if not found and len(key) > AFFIX + 1:
                for affix in (f"{key[:AFFIX]}-", f"-{key[-AFFIX:]}"):
                    found += [(lang, listed[affix]) for lang, listed in self.frequencies.items() if affix in listed]
            for lang, count in found:
                votes[lang] += share * count
        self.votes[chunk] = cast = (" ".join(word for word in words if word[0] != "#"), tuple(votes.items()))
        return cast

SHORT=0.5
class LanguageDetector:
    def __init__(self, settings: Settings) -> None:
        self._trust_tags = settings.trust_language_tags
        self._langdetect = _Langdetect() if settings.detector == "langdetect" else None
        self._ballots = _Ballots()

    def detect(self, text: str, tag: str | None = None) -> str:
        """An ISO 639 code, or `und`. A text of only cashtags, numbers or emoji counts as English.

        A tag is believed unless the text speaks against it: Bluesky's is the author's default, and X gives a list of
        cashtags any language at all.
        """
        if not self._trust_tags:
            tag = None
        elif tag and tag != "en":
            tag = _code(tag)
        chunks = text[:_SAMPLE_CHARS].split()
        if not chunks:
            return UNKNOWN
        if tag == "en" and len(chunks) > 9 and text.isascii() and self._ballots.foreign.isdisjoint(chunks):
            return "en"
        lead = sum(map(self._ballots.__getitem__, chunks))
        if self._langdetect and not tag:
            prose = " ".join([self._ballots.cast(chunk)[0] for chunk in chunks])
            return self._langdetect.detect(prose) if prose.strip() else "en"
        if lead + (TAG_VOTES if tag == "en" else 0.0) >= CLEAR_LEAD:
            return "en"
        return self._elected(chunks, tag)

    def _elected(self, chunks: list[str], tag: str | None) -> str:
        votes: dict[str, float] = defaultdict(float)
        words = []
        for written, cast in map(self._ballots.cast, chunks):
            if written:
                words.append(written)
            for lang, count in cast:
                votes[lang] += count
        if not words and not votes:
            return "en"
        prose = " ".join(words)
        sure = _cld2(prose, guess=False)
        guess = sure if sure != UNKNOWN else _cld2(prose, guess=True)
        if not prose.isascii() and 4 * len(_OTHER_SCRIPT.findall(prose)) > len(prose) > 1:
            return next((lang for lang in (guess, tag) if lang not in (None, UNKNOWN, "en") and lang), UNKNOWN)
        if sure in self._ballots.frequencies:
            votes[sure] += GUESS_VOTES if sure == "en" else SURE_VOTES
        elif sure != UNKNOWN:
            # A language with no list here has only CLD2's word, which is worth little for a few names in a row.
            votes[sure] += len(words) - 3
        elif guess != "en" and guess in self._ballots.frequencies:
            votes[guess] += GUESS_VOTES
        if tag and (tag == guess or tag in votes):
            votes[tag] += TAG_VOTES
        votes["en"] += ENGLISH_PRIOR
        return max(votes, key=votes.__getitem__)


def _code(tag: str) -> str | None:
    """The language in a tag such as `en-GB`. X's tags for no language at all (`und`, `qst`, `zxx`) give None."""
    code = tag.strip().lower().replace("_", "-").partition("-")[0]
    return _CODES.get(code, code) if len(code) == 2 and code not in ("un", "xx") else None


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
