"""Outlets, authors and phrases that the user does not want to hear from."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal, get_args

from msgspec import Struct

from tickerstorm.errors import TickerstormError
from tickerstorm.records import OUTLETS, Network
from tickerstorm.terminal import printable

MuteKind = Literal["outlet", "author", "phrase"]

MAX_MUTE_CHARS = 200

_WORD = re.compile(r"\w+")
_HOST = re.compile(r"(?:https?://)?(?:www\.)?((?:[\w-]+\.)+[a-z]{2,})(?:[:/?#]|$)")


class Mute(Struct, frozen=True):
    kind: MuteKind
    value: str

    def checked(self) -> "Mute":
        value = " ".join(printable(self.value).split())
        if self.kind not in get_args(MuteKind):
            raise TickerstormError(f"Only these can be muted: {', '.join(get_args(MuteKind))}.")
        if not _words(value) or len(value) > MAX_MUTE_CHARS:
            raise TickerstormError(f"The {self.kind} to mute needs a letter or digit, and at most {MAX_MUTE_CHARS}.")
        return Mute(self.kind, value)

    @property
    def key(self) -> tuple[MuteKind, str]:
        """The same for all spellings of one mute."""
        if self.kind == "outlet":
            return self.kind, _host(self.value) or _outlet(self.value)
        return self.kind, _handle(self.value) if self.kind == "author" else _words(self.value)


class Mutes:
    """Tells which posts are muted. Case, accents and punctuation make no difference to an outlet or a phrase."""

    def __init__(self, mutes: Iterable[Mute] = ()) -> None:
        self._keys = frozenset(mute.key for mute in mutes)
        self._outlets, self._authors, self._phrases = (
            frozenset(value for each, value in self._keys if each == kind) for kind in get_args(MuteKind)
        )
        self.has_phrases = bool(self._phrases)

    def __bool__(self) -> bool:
        return bool(self._keys)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Mutes) and self._keys == other._keys

    def __hash__(self) -> int:
        return hash(self._keys)

    def covers(self, network: Network, author: str | None, url: str | None, text: str | None) -> bool:
        """`text` is needed only if `has_phrases`."""
        if author and self._authors and _handle(author) in self._authors:
            return True
        if self._outlets and network in OUTLETS:
            # A feed's title often goes on after the outlet's name, as in "CNBC: Top News".
            name, hosts = _outlet(author or ""), f".{_host(url or '')} .{_host(author or '')} "
            if any(name.startswith(one) or f".{one} " in hosts for one in self._outlets):
                return True
        if text and self._phrases:
            words = _words(text)
            return any(phrase in words for phrase in self._phrases)
        return False


def _words(text: str) -> str:
    """With a space on each side of each word, so that only whole words match."""
    if not text.isascii():
        text = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    words = _WORD.findall(text.casefold())
    return f" {' '.join(words)} " if words else ""


def _outlet(name: str) -> str:
    return _words(re.sub(r"(?i)^the (?=\w)", "", name))


def _handle(author: str) -> str:
    return author.removeprefix("@").casefold()


def _host(address: str) -> str:
    found = _HOST.match(address.lower())
    return found[1] if found else ""
