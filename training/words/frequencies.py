"""Rebuilds the word frequencies that tell languages apart: python -m training.words.frequencies"""

from collections import Counter, defaultdict
from math import log10

from wordfreq import get_frequency_dict

from tickerstorm.text.language import AFFIX, FREQUENCIES, UNLISTED

RAREST = dict.fromkeys(["en", "fr", "nl"], 3.4) | dict.fromkeys(["de", "es"], 3.7)
RAREST |= dict.fromkeys(["pt", "it"], 4.1) | dict.fromkeys("ca cs da fi fil hu id nb pl ro sv tr vi".split(), 4.6)  # noqa: SIM905
"""The Zipf frequency down to which each language is listed. Those that are only dropped need few words."""

AFFIX_SHARE = 0.6
"""How much a word's beginning or ending says, beside the word itself."""

HEADER = """\
# How common a word is in each language: the language, the Zipf frequency (log10 per billion words), the words.
# `word-` and `-word` are beginnings and endings, which speak for words that are too rare to be listed.
# Derived from wordfreq by Robyn Speer (https://github.com/rspeer/wordfreq), which credits its own sources:
# Wikipedia, OpenSubtitles, SUBTLEX (freely available data), Google Books Ngrams, OSCAR and others.
# This file is licensed under CC BY-SA 4.0 (https://creativecommons.org/licenses/by-sa/4.0/).
"""
_CODES = {"fil": "tl", "nb": "no"}


def main() -> None:
    lines = []
    for lang, rarest in RAREST.items():
        bands = defaultdict(list)
        for word, share in get_frequency_dict(lang, "small").items():
            if (zipf := log10(share) + 9) >= rarest and word.replace("'", "").isalpha():
                bands[round(zipf, 1)].append(word)
        if rarest < 4.5:
            long_words = [word for word in get_frequency_dict(lang, "small") if word.isalpha() and len(word) > AFFIX + 1]
            affixes = Counter(each for word in long_words for each in (f"{word[:AFFIX]}-", f"-{word[-AFFIX:]}"))
            for affix, count in affixes.items():
                if (per_10k := 10_000 * count / len(long_words)) >= 2:
                    bands[round(UNLISTED + AFFIX_SHARE * log10(1 + per_10k), 1)].append(affix)
        lines += [f"{_CODES.get(lang, lang)}\t{zipf}\t{' '.join(sorted(words))}\n" for zipf, words in bands.items()]
    FREQUENCIES.write_text(HEADER + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
