"""The two ways in which pretrained encoders split a word into pieces.

The `tokenizers` library gives the same pieces, but its call for one word is gone in version 1.0, and it brings a
client for downloading models and a dozen other packages into every install.
"""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from tickerstorm.text.context.pieces import SPACE, UNKNOWN, PieceTable

_MAX_PIECE = 16
_UNKNOWN_SCORE = -30.0
_ACCENTS = re.compile("[\u0300-\u036f]")
_WORD_OR_SIGN = re.compile(rf"[^\W_]+|[^\s{SPACE}]")


class Unigram(PieceTable):
    """SentencePiece's unigram model: each piece has a log probability, and the likeliest split wins."""

    def __init__(self, scored: Iterable[tuple[str, float]]) -> None:
        super().__init__()
        self._known = {piece: (number, score) for number, (piece, score) in enumerate(scored) if number > UNKNOWN}

    def split(self, spelt: str) -> tuple[int, ...]:
        best: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
        for end in range(1, len(spelt) + 1):
            score, ids = best[-1]
            top = score + _UNKNOWN_SCORE, ids if ids[-1:] == (UNKNOWN,) else (*ids, UNKNOWN)
            for start in range(max(0, end - _MAX_PIECE), end):
                if (known := self._known.get(spelt[start:end])) and best[start][0] + known[1] > top[0]:
                    top = best[start][0] + known[1], (*best[start][1], known[0])
            best.append(top)
        return best[-1][1]


class WordPiece(PieceTable):
    """BERT's: the longest piece first, without accents. A piece that goes on with a word starts with `##`."""

    def __init__(self, pieces: Iterable[str]) -> None:
        super().__init__()
        self._known = {piece: number for number, piece in enumerate(pieces) if number > UNKNOWN}

    def split(self, spelt: str) -> tuple[int, ...]:
        plain = _ACCENTS.sub("", unicodedata.normalize("NFD", spelt))
        return tuple(number for word in _WORD_OR_SIGN.findall(plain) for number in self._of_word(word))

    def _of_word(self, word: str) -> list[int]:
        ids, prefix = [], ""
        while word:
            end = next((end for end in range(len(word), 0, -1) if prefix + word[:end] in self._known), 0)
            if not end:
                return [UNKNOWN]
            ids.append(self._known[prefix + word[:end]])
            word, prefix = word[end:], "##"
        return ids


def load_vocabulary(path: Path) -> PieceTable:
    """A piece on each line, in the order of their ids, with its log probability after a tab if it has one."""
    rows = [line.split("\t") for line in path.read_text(encoding="utf-8").rstrip("\n").split("\n")]
    if len(rows) <= UNKNOWN:
        raise ValueError(f"{path.name} lists no pieces")
    if len(rows[0]) == 1:
        return WordPiece(piece for (piece,) in rows)
    return Unigram((piece, float(score)) for piece, score in rows)
