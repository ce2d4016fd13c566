"""The list of feeds, and how to speak of one without giving away a secret in its address."""

import codecs
import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, urlsplit

from tickerstorm import languages
from tickerstorm.companies import Company
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.sources.feeds.download import BrokenFeed
from tickerstorm.sources.feeds.markup import from_utf8
from tickerstorm.sources.news.opml import outlines
from tickerstorm.terminal import printable

log = logging.getLogger(__name__)

MAX_FEEDS = 5000
MAX_FILE_BYTES = 2**21

_SETTING = "the setting feeds (TICKERSTORM_FEEDS)"
_ADDRESS = re.compile(r"""https?://[^\s"<>]+""", re.IGNORECASE)
_BETWEEN = re.compile(r"\n|[,;]\s*(?=https?://)", re.IGNORECASE)
_PADDING = ' \t\xa0,;|"'
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_PLACEHOLDER = re.compile(r"(?<!\$)\{(ticker|name)\}", re.IGNORECASE)
_PLAIN_NAME = re.compile(r"[a-z]{1,12}([-_][a-z]{1,12}){0,3}[-_]?\d{0,3}\.(xml|rss|atom)|[a-z]{1,12}[-_]?\d{0,3}")
_SECRET_NAME = re.compile(r"(?i)key$|token|secret|passw|auth($|[^o])|^sig|^code$")


class Address(NamedTuple):
    written: str
    """As the user gave it, perhaps with a `${VARIABLE}`, `{ticker}` or `{name}`."""
    outlet: str
    """The user's name for the publisher, or empty."""
    number: int
    """Its place in the list, from 1."""
    company: str = ""
    """The watched company that it was filled in for."""

    @property
    def follows_watchlist(self) -> bool:
        return bool(_PLACEHOLDER.search(self.written))

    def of(self, company: Company) -> "Address":
        values = {"ticker": company.id, "name": company.name}
        written = _PLACEHOLDER.sub(lambda found: quote(values[found[1].lower()], safe=""), self.written)
        return self._replace(written=written, company=company.id)

    @property
    def label(self) -> str:
        """The number, the host and, if it cannot be taken for a key, the end of the path."""
        parts = urlsplit(self.written)
        *folders, last = parts.path.strip("/").split("/")
        path = "/…" * bool(folders) + f"/{last}" if _PLAIN_NAME.fullmatch(last) else ""
        company = f" for {self.company}" if self.company else ""
        return f"feed {self.number} ({parts.netloc.rpartition('@')[2]}{path}){company}"

    def url(self) -> str:
        """The address with its variables filled in."""
        if unset := [name for name in _VARIABLE.findall(self.written) if not os.environ.get(name)]:
            raise BrokenFeed(f"its address needs the variable {unset[0]}, which is not set")
        return _VARIABLE.sub(lambda found: os.environ[found[1]].strip(), self.written)

    def secrets(self, url: str) -> list[str]:
        """The parts of the filled-in address that are likely to be secret."""
        filled = [os.environ[name].strip() for name in _VARIABLE.findall(self.written)]
        return [*filled, *_credentials(url)]


def read_addresses(settings: Settings) -> list[Address]:
    """The user's feeds, or else the shipped ones of the languages in use. Each comes once."""
    given = (settings.feeds or "").strip()
    if "://" in given:
        found = dict(_listed(_BETWEEN.split(given), _SETTING))
    elif given:
        found = dict(_read(Path(given).expanduser()))
    else:
        shipped = languages.files_named("feeds.txt")
        found = dict(pair for code in settings.languages if code in shipped for pair in _read(shipped[code]))
    if not 0 < len(found) <= MAX_FEEDS:
        raise TickerstormError(
            f"There are {len(found):,} feeds to read: give {_SETTING} 1 to {MAX_FEEDS:,} addresses that begin with "
            "http:// or https://, with commas between, or a file with one on each line, or an OPML file."
        )
    return [Address(written, outlet, number) for number, (written, outlet) in enumerate(found.items(), 1)]


def feeds_for_workers(settings: Settings) -> str | None:
    """The setting `feeds` as Storm's workers need it: without a file, and without a secret, as Storm's UI shows it."""
    if not settings.feeds:
        return None
    addresses = read_addresses(settings)
    for address in addresses:
        if not all(_VARIABLE.fullmatch(value) for value in _credentials(address.written)):
            raise TickerstormError(
                f"The address of {address.label} seems to hold a secret, which Storm's UI would show. "
                "Write ${NAME} in its place, and set the variable NAME on every worker."
            )
    return "\n".join(f"{address.written} {address.outlet}".strip() for address in addresses)


def _credentials(url: str) -> list[str]:
    parts = urlsplit(url)
    keys = [value for name, value in parse_qsl(parts.query) if _SECRET_NAME.search(name)]
    return [value for value in (parts.password or parts.username, *keys) if value]


def _read(path: Path) -> Iterator[tuple[str, str]]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        # The value may be an address that lacks its scheme, so it is shown only up to where a secret could begin.
        shown = re.sub(r".*@|\?.*", "…", str(path))
        raise TickerstormError(
            f"Cannot read {shown}, which {_SETTING} names: {error.strerror}. "
            "Give a file, or addresses that begin with http:// or https://."
        ) from None
    # Windows PowerShell saves text as UTF-16.
    text = data.decode("utf-16", "replace") if data.startswith(codecs.BOM_UTF16_LE) else from_utf8(data)
    is_markup = text.lstrip().startswith("<")
    if len(data) > MAX_FILE_BYTES or (is_markup and "<opml" not in text.lower()):
        raise TickerstormError(
            f"{path} is not a list of feeds: give OPML, or write one address on each line, {MAX_FEEDS:,} at most."
        )
    if not is_markup:
        yield from _listed(text.splitlines(), str(path))
        return
    for number, (written, title) in enumerate(outlines(text), 1):
        if _ADDRESS.fullmatch(written) and _is_usable(written):
            yield written, "" if "://" in title else _outlet(title)
        else:
            log.warning("Feed %d of %s is left out, since its address is no web address.", number, path)


def _listed(lines: list[str], where: str) -> Iterator[tuple[str, str]]:
    """Each line's address, and its first other cell as the outlet. Above the first address may stand a header."""
    begun, comma_parts_cells = where == _SETTING, False
    for number, whole in enumerate(lines, 1):
        line = whole.strip(_PADDING)
        if not line or line.startswith(("#", "```")):
            continue
        if not begun and "/" not in line:
            comma_parts_cells = "," in line
            continue
        begun = True
        found = _ADDRESS.search(line)
        written = _without_next_cell(found[0]) if found else ""
        if comma_parts_cells and f'"{written}"' not in whole:
            written = written.partition(",")[0]
        outlet = re.sub(r"(^|\s)#.*", "", line.replace(written, " ", 1)).strip(_PADDING)
        if not _is_usable(written) or "://" in outlet:
            raise TickerstormError(
                f"{'Address' if where == _SETTING else 'Line'} {number} of {where} is not one address: "
                "write it as https://host.example/feed.xml, and then perhaps the outlet's name."
            )
        yield written, _outlet(outlet)


def _outlet(cells: str) -> str:
    return " ".join(printable(re.split(r'[\t,;|"]', cells)[0]).split())


def _without_next_cell(text: str) -> str:
    """An address may hold commas and semicolons of its own, as in ?s=AAPL,MSFT, ?a=1;b=2 or /0,12.xml."""
    end = re.search(r"[;|]" if "?" in text else r"[,;|]", text)
    if end and not re.search(r"[/=]|\.(xml|rss|atom)$", text[end.end() :]):
        text = text[: end.start()]
    return text.rstrip(",")


def _is_usable(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
