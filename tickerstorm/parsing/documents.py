"""JSON that is not one value to a line: an array, or objects that are indented. It is cut into its values."""

import json
import re
from collections.abc import Iterator
from typing import IO

from tickerstorm.parsing.lines import MAX_LINE_BYTES, Damaged, Line, read_piece

MAX_VALUE_CHARS = 32_000_000
VALUE_TOO_LONG = f"the JSON object is over {MAX_VALUE_CHARS // 10**6} MB; save its posts as an array or one to a line"

# X's archive is a script that assigns an array.
_ASSIGNMENT = r"(?:window\.YTD\.[\w.]+|Grailbird\.data\.\w+)\s*=\s*"
_DOCUMENT = re.compile(
    rf"""[\s\ufeff]*+(?:
        (?:{_ASSIGNMENT})?\[\s*+(?:\{{|\]\s*+\Z|\Z)
        | \{{[ \t]*+[\r\n]\s*+(?:"|\Z)
        | \{{[^\r\n]*[\[{{,][ \t]*+[\r\n]++(?:[ \t]|"|\{{.*\}},[\r\n])
        | \{{[^\r\n]{{{MAX_LINE_BYTES // 4}}}[^\r\n]*+\Z
    )""",
    re.VERBOSE,
)
_BETWEEN = re.compile(rf"(?:[\s\ufeff,;\[\]]++|{_ASSIGNMENT})*+")
_PIECE_CHARS = 1 << 16
# A value that fails this close to the end of what has been read may only be incomplete.
_MAX_TOKEN = 20

_scan = json.JSONDecoder(strict=False, parse_int=str).raw_decode


def is_document(opening: str) -> bool:
    """Whether a file that starts so needs `values`, and cannot be read a line at a time."""
    return bool(_DOCUMENT.match(opening))


def values(stream: IO[str]) -> Iterator[Line]:
    """The text of each element of an array and of each object outside one, with the line where it starts.

    A broken value is given as far as it could be read, and one that is too long as None. Reading then goes on at the
    next line that is indented as it was.
    """
    window = _Window(stream)
    while window.skip_between():
        line, length = window.line, window.measure()
        if length:
            yield line, window.take(length)
        else:
            rest = len(window.text) - window.at
            yield line, None if rest > MAX_VALUE_CHARS else window.text[window.at : window.at + 1]
            window.skip_broken()
    if window.damage:
        raise window.damage


class _Window:
    """The part of a stream that is being looked at."""

    def __init__(self, stream: IO[str]) -> None:
        self._stream = stream
        self._indent = ""
        self.damage: Damaged | None = None
        self.text, self.at, self.line = "", 0, 1

    def take(self, length: int) -> str:
        taken = self.text[self.at : self.at + length]
        self.at += length
        self.line += taken.count("\n")
        return taken

    def skip_between(self) -> bool:
        """Moves to the next value, if there is one."""
        while True:
            between = self.take(_BETWEEN.match(self.text, self.at).end() - self.at)  # type: ignore[union-attr]
            last_line = between.rpartition("\n")[2]
            self._indent = last_line[: len(last_line) - len(last_line.lstrip(" \t"))][:100]
            if self.at < len(self.text):
                return True
            if not self._extend():
                return False

    def measure(self) -> int:
        """The length of the value here, or 0 if it is broken or too long."""
        while True:
            try:
                return _scan(self.text, self.at)[1] - self.at
            except RecursionError:
                return 0
            except json.JSONDecodeError as error:
                incomplete = error.msg.startswith("Unterminated") or error.pos > len(self.text) - _MAX_TOKEN
            if not incomplete or len(self.text) - self.at > MAX_VALUE_CHARS or not self._extend():
                return 0

    def skip_broken(self) -> None:
        start = f"\n{self._indent}{{"
        while (found := self.text.find(start, self.at)) < 0:
            self.take(max(0, len(self.text) - self.at - len(start)))
            if not self._extend():
                self.take(len(self.text) - self.at)
                return
        self.take(found - self.at)

    def _extend(self) -> bool:
        """At least doubles what is left, so that a long value is scanned only a few times."""
        pieces = [self.text[self.at :]]
        wanted = max(_PIECE_CHARS, min(len(pieces[0]), MAX_VALUE_CHARS - len(pieces[0])))
        try:
            while wanted > 0 and not self.damage and (piece := read_piece(self._stream, _PIECE_CHARS)):
                pieces.append(piece)
                wanted -= len(piece)
        except Damaged as error:
            self.damage = error
        self.text, self.at = "".join(pieces), 0
        return len(pieces) > 1
