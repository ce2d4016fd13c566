"""Rebuilds the word frequencies that tell languages apart: python -m training.words.frequencies"""

from collections import Counter, defaultdict
from math import log10

from wordfreq import get_frequency_dict

from tickerstorm.text.language import FREQUENCIES, affixes

RAREST = dict.fromkeys(["en", "fr", "nl"], 3.4) | dict.fromkeys(["de", "es"], 3.7) | dict.fromkeys(["pt", "it"], 4.1)
RAREST |= dict.fromkeys(["ca", "cs", "da", "fi", "fil", "hu", "id", "nb", "pl", "ro", "sv", "tr", "vi"], 4.6)
"""The Zipf frequency down to which each language is listed. Those that are only ever dropped need few words."""

UNLISTED = 2.8
"""The Zipf frequency taken for a word that a language's list lacks."""

AFFIX_SHARE = 0.6
"""How much a word's beginning or ending says, beside the word itself."""

HEADER = f"""\
# The votes that words cast for languages: their Zipf frequency (log10 per billion words) less {UNLISTED}.
# `word-` and `-word` are beginnings and endings, which speak for words that are too rare to be listed.
# The rows `english` and `foreign` hold very common words that are, and are not, English.
# Derived from wordfreq by Robyn Speer (https://github.com/rspeer/wordfreq), which credits its own sources:
# Wikipedia, OpenSubtitles, SUBTLEX (freely available data), Google Books Ngrams, OSCAR and others.
# This file is licensed under CC BY-SA 4.0 (https://creativecommons.org/licenses/by-sa/4.0/).
"""
_CODES = {"fil": "tl", "nb": "no"}


def votes_in(lang: str) -> dict[str, float]:
    zipfs = {word: log10(share) + 9 for word, share in get_frequency_dict(lang, "small").items()}
    votes = {
        word: zipf - UNLISTED
        for word, zipf in zipfs.items()
        if zipf >= RAREST[lang] and word.replace("'", "").isalpha()
    }
    if RAREST[lang] < 4.5:
        counts = Counter(affix for word in zipfs if word.isalpha() for affix in affixes(word))
        per_10k = {affix: 20_000 * count / counts.total() for affix, count in counts.items()}
        votes |= {affix: AFFIX_SHARE * log10(1 + rate) for affix, rate in per_10k.items() if rate >= 2}
    return votes


def main() -> None:
    ballots: dict[str, dict[str, float]] = defaultdict(dict)
    for lang in RAREST:
        for word, votes in votes_in(lang).items():
            ballots[word][_CODES.get(lang, lang)] = votes
    rows = defaultdict(list)
    for word, ballot in sorted(ballots.items()):
        rows[" ".join(f"{lang} {votes:.1f}" for lang, votes in ballot.items())].append(word)
        english = ballot.get("en", 0.0)
        other = max((votes for lang, votes in ballot.items() if lang != "en"), default=0.0)
        if len(word) > 1 and other >= 2.4 and other - english >= 1.5:
            rows["foreign"].append(word)
        elif len(word) > 1 and english >= 2.6 and english - other >= 1.1:
            rows["english"].append(word)
    lines = [f"{ballot}\t{' '.join(words)}\n" for ballot, words in sorted(rows.items())]
    FREQUENCIES.write_text(HEADER + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
