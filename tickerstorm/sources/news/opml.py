"""Reads a list of feeds as feed readers export it."""

from html.parser import HTMLParser


class _Outlines(HTMLParser):
    """Exports often leave an ampersand bare or spell `xmlUrl` in another case, which a parser of XML would refuse."""

    def __init__(self) -> None:
        super().__init__()
        self.feeds: list[tuple[str, str]] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag == "outline" and (address := (given.get("xmlurl") or "").strip()):
            self.feeds.append((address.replace(" ", "%20"), given.get("title") or given.get("text") or ""))


def outlines(text: str) -> list[tuple[str, str]]:
    """Each feed's address and title, in whichever folder it is."""
    reader = _Outlines()
    reader.feed(text)
    return reader.feeds
