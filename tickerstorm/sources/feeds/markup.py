"""Turns HTML into plain text."""

import codecs
import re
from html.parser import HTMLParser

from tickerstorm.sources.feeds.entries import Page
from tickerstorm.terminal import printable

MAX_PARAGRAPHS = 200
MAX_PARAGRAPH_CHARS = 4000

_BLOCKS = {"br", "p", "div", "li", "tr", "td", "h1", "h2", "h3", "h4"}
_UNSEEN = {"script", "style", "title"}


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows-1252", _as_windows_1252)


def from_utf8(body: bytes) -> str:
    """A byte that is not UTF-8 is read as the Western letter that it mostly is, and spoils no other."""
    return body.decode("utf-8-sig", "windows-1252")


def paragraphs(markup: str) -> list[str]:
    return _TextReader(markup).paragraphs()


def read_page(body: bytes) -> Page:
    """A page of EDGAR's, whose documents are HTML or plain text inside a wrapper of SGML."""
    markup = from_utf8(body).split("<TEXT>", 1)[-1]
    if not re.search(r"(?i)<(?:p|div|br|tr|h1)\b", markup):
        markup = re.sub(r"\n[ \t\r]*\n", "<p>", markup)
    reader = _TextReader(markup)
    rows = [([cell.strip() for cell in cells], links[0]) for cells, links in reader.rows if links]
    return Page([text[:MAX_PARAGRAPH_CHARS] for text in reader.paragraphs()[:MAX_PARAGRAPHS]], rows[:MAX_PARAGRAPHS])


class _TextReader(HTMLParser):
    def __init__(self, markup: str) -> None:
        super().__init__()
        self.rows: list[tuple[list[str], list[str]]] = []
        self._pieces: list[str] = []
        self._hidden = self._in_cell = False
        self.feed(markup)
        self.close()

    def paragraphs(self) -> list[str]:
        return list(filter(None, (" ".join(line.split()) for line in "".join(self._pieces).split("\n"))))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._hidden = tag in _UNSEEN
        self._pieces.append("\n" * (tag in _BLOCKS))
        if tag == "tr":
            self.rows.append(([], []))
            self._in_cell = False
        elif tag == "td" and self.rows:
            self.rows[-1][0].append("")
            self._in_cell = True
        elif tag == "a" and self._in_cell and (link := dict(attrs).get("href")):
            self.rows[-1][1].append(printable(link))

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        self._in_cell &= tag not in ("td", "tr")
        self._pieces.append("\n" * (tag in _BLOCKS))

    def handle_data(self, data: str) -> None:
        text = "" if self._hidden else printable(data)
        self._pieces.append(text)
        if self._in_cell:
            cells = self.rows[-1][0]
            cells[-1] = (cells[-1] + text)[:MAX_PARAGRAPH_CHARS]
