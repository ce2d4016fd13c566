"""What a person types into a search box."""

import re

from tickerstorm.index.words import HASHED_BYTES, folded, hashes_of, words_in

MIN_INFLECTED_LETTERS = 3

_PART = re.compile(r'["“”„«»]([^"“”„«»]*)["“”„«»]|([^\s"“”„«»]+)')
_SIGNS = "@$#"


class Search:
    """Words that a post's text or author must all have, whatever their letter case, accents or kind of apostrophe.

    A word also finds its plural and its forms as a verb, and a long one finds any word that begins with it. A phrase
    in quotes, an @name, a $cashtag and a #hashtag are found only as they are.
    """

    def __init__(self, typed: str) -> None:
        self.words: list[list[int]] = []
        """As `records_by_shard` takes them."""
        self._patterns = [self._read(phrase.strip() or bare, not bare) for phrase, bare in _PART.findall(folded(typed))]

    def _read(self, part: str, is_quoted: bool) -> re.Pattern[str]:
        words = [word.decode() for word in words_in(part)]
        if not words:
            return re.compile(re.escape(part))
        *first, last = words
        sign = part[0] if part[0] in _SIGNS else ""
        is_exact = is_quoted or bool(sign) or not last.isalpha() or len(last) < MIN_INFLECTED_LETTERS
        endings = ("",) if is_exact else ("", "s", "d") if last.endswith("e") else ("", "s", "es", "ed", "ing")
        self.words += [hashes_of([word.encode()]) for word in first]
        self.words.append(hashes_of([(last + ending).encode() for ending in endings]))
        end = "" if len(last.encode()) >= HASHED_BYTES and not is_exact else rf"(?:{'|'.join(endings)})(?!\w)"
        return re.compile((re.escape(sign) or r"(?<!\w)") + r"\W+".join(map(re.escape, words)) + end)

    def finds(self, text: str | None, author: str | None) -> bool:
        text, author = folded(text or ""), f"@{folded(author)}" if author else ""
        return all(pattern.search(text) or pattern.search(author) for pattern in self._patterns)
