"""How common a word is, by wordfreq's figures."""

import functools
import math

from tickerstorm.companies.company import DATA, Company
from tickerstorm.companies.folding import fold, name_key
from tickerstorm.companies.misspellings import MIN_LETTERS, Misspellings
from tickerstorm.languages import FOLDER, files_named

KEPT_LANGUAGES = tuple(files_named("company_cues.toml"))
OTHER_LANGUAGES = ("de", "es", "pt", "it", "sv", "fi", "pl", "tr", "id", "ca", "fil")
"""The names are looked for before the language is known, so they must be safe in these too."""

_EVERYDAY_ZIPF = 3.3
_LOOKALIKE_ZIPF = 1.5
_MAX_FOR_TYPO = 2.4
_TYPO_RARITY = 1.2
"""A word this much rarer than the name that it looks like, on the Zipf scale, may be a misspelling of it."""


@functools.cache
def frequencies(languages: tuple[str, ...]) -> dict[str, float]:
    """Each folded word's Zipf frequency, in the language that uses it most."""
    import wordfreq

    zipf: dict[str, float] = {}
    for language in languages:
        for word, share in wordfreq.get_frequency_dict(language).items():
            if (plain := fold(word)).isalnum():
                zipf[plain] = max(math.log10(share) + 9, zipf.get(plain, 0.0))
    return zipf


def commonness(word: str) -> float:
    """A post in another language is dropped later, so a word of its language counts for less."""
    return max(frequencies(KEPT_LANGUAGES).get(word, 0.0), frequencies(OTHER_LANGUAGES).get(word, 0.0) - 0.7)


def write_word_lists(companies: list[Company]) -> None:
    common: set[str] = set()
    for language in KEPT_LANGUAGES:
        words = {word for word, zipf in frequencies((language,)).items() if zipf >= _EVERYDAY_ZIPF and word.isalpha()}
        (FOLDER / language / "everyday_words.txt").write_text("\n".join(sorted(words)) + "\n", encoding="utf-8")
        common |= words
    (DATA / "lookalike_words.txt").write_text(
        "\n".join(sorted(_lookalikes(companies) - common)) + "\n", encoding="utf-8"
    )


def _lookalikes(companies: list[Company]) -> set[str]:
    """The words and names that must not pass for a famous name misspelt."""
    kept = frequencies(KEPT_LANGUAGES)
    words = set()
    famous = {name_key(name) for company in companies if "known" in company.tags for name in company.names}
    misspellings = Misspellings(sorted(famous))
    for word in kept.keys() | frequencies(OTHER_LANGUAGES).keys():
        if len(word) >= MIN_LETTERS and word.isalpha() and (name := misspellings.nearest(word)):
            slip = sorted(word) == sorted(name) or len(word) == len(name) > 7
            typo = slip and commonness(word) < min(commonness(name) - _TYPO_RARITY, _MAX_FOR_TYPO)
            if commonness(word) >= (_LOOKALIKE_ZIPF if len(name) > 7 else 0.3) and not typo:
                words.add(word)
    return words
