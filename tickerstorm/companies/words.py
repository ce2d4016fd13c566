"""Cuts a text into plain words without moving any of them, and knows which words are everyday ones."""

import functools
import tomllib
import unicodedata

from tickerstorm.companies.company import DATA


def _plain(character: str) -> str:
    if character in "$_":
        return character
    if not (character.isalpha() or character in "0123456789"):
        return " "
    letter = unicodedata.normalize("NFKD", character.lower())[0]
    return letter if letter.isascii() else {"ø": "o", "ß": "s"}.get(letter, "_")


_PLAIN = "".join(_plain(chr(code)) for code in range(256)).encode("ascii")


def fold(text: str) -> str:
    """The text in lower case without accents, and with a space for everything but a letter, digit, `$` or `_`.

    It keeps its length, so offsets hold. A table of bytes does this several times as fast as any regular expression.
    """
    if "&" in text:
        text = text.replace("&amp;", "&    ")
    return text.encode("latin-1", "replace").translate(_PLAIN).decode("ascii")


def key(name: str) -> str:
    """What the spellings of a name share: `mcdonalds` for `McDonald's`."""
    return "".join(word for word in fold(name).split() if word != "and")


@functools.cache
def everyday_words() -> frozenset[str]:
    """Common English, French and Dutch words, and the words of other languages that look like a famous name."""
    return frozenset((DATA / "everyday_words.txt").read_text(encoding="utf-8").split())


CUES = {
    name: frozenset(words.split() if isinstance(words, str) else words)
    for name, words in tomllib.loads((DATA / "cues.toml").read_text(encoding="utf-8")).items()
}
