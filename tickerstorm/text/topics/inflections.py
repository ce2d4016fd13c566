"""The plain forms of a word: its plural and its English past tense.

A stemmer would go further and merge rating with rate, or customer with custom, which are different topics.
"""

import re
from functools import lru_cache

_ENDINGS = [
    (re.compile(stem), endings)
    for stem, endings in [
        (r"(.{2,}[^aeiou])(?:y|ies|ied)", ("y", "ies", "ied")),
        (r"(.{2,}(?:ss|x|ch|sh))(?:es|ed)?", ("", "es", "ed")),
        (r"(.{2,}[^e])(?:e|es|ed)", ("e", "es", "ed")),
        (r"(.{2,}[^s])s?", ("", "s")),
        # A short word such as plan doubles its last letter, so planed and rated are not forms of plan and rat.
        (r"((?![^aeiou]*[aeiou][^aeiouwxy](?:s|ed)?$).{2,}?[^es])(?:s|ed)?", ("", "s", "ed")),
    ]
]
_DOUBLED = re.compile(r"(.*[^aeiou][aeiou]([bglmnprt]))(?:s|\2ed)?")


@lru_cache(maxsize=8192)
def inflections(term: str) -> frozenset[str]:
    """A term with the other spellings that count as it, some of which are no words. A phrase's last word varies."""
    start, space, word = term.rpartition(" ")
    forms = {word}
    if word.isalpha():
        for stem, endings in _ENDINGS:
            if found := stem.fullmatch(word):
                forms.update([found[1] + ending for ending in endings])
        if found := _DOUBLED.fullmatch(word):
            forms.update([found[1], f"{found[1]}s", f"{found[1]}{found[2]}ed"])
    return frozenset([start + space + form for form in forms])
