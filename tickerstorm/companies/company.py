"""A listed company, and its row in a companies file."""

import functools
from pathlib import Path

from msgspec import Struct

DATA = Path(__file__).parent / "data"

COLUMNS = ("id", "name", "exchange", "tags", "cashtags", "names", "products")

MARKS = "?~!"
"""What may end a spelling in a companies file: one `?` for each degree of doubt, `~` for a platform, `!` for sure."""

SECOND_LISTING = "~"
"""On a ticker, the mark of a further listing. A user's row with that ticker and a name is a company of its own."""

SIZES = ("small", "mid", "large")
"""The tags for a market value of over about 0.3, 2 and 10 billion dollars."""


class Company(Struct, frozen=True, gc=False):
    """One company, whatever it is called. `exchange` is the MIC of the listing that its id stands for."""

    id: str
    name: str
    exchange: str = "XNYS"
    tags: tuple[str, ...] = ()
    """`known` if much talked about, `index` in the BEL 20, AEX or CAC 40, `bare` if its ticker is no word in any
    language, `broker`, `outlet`, `finance`, `fund`, `coin`, and one of `SIZES`."""
    cashtags: tuple[str, ...] = ()
    """Without the dollar sign, the most usual first."""
    names: tuple[str, ...] = ()
    """A name that starts with `@` is a handle."""
    products: tuple[str, ...] = ()
    marks: dict[str, str] = {}
    """The marks of those names, products and cashtags (here with the dollar sign) that have any."""
    about: str = ""
    """A user's own words for what the company does."""
    identifiers: tuple[str, ...] = ()
    """The ISINs and the CIK that a user's file gives. The shipped ones are in a file of their own."""

    @property
    def size(self) -> int:
        """From 0 for a tiny or unknown market value to 3 for a large one."""
        tags = self.tags
        return 3 if "large" in tags else 2 if "mid" in tags else int("small" in tags)

    def is_doubtful(self, spelling: str) -> bool:
        """Whether this name or product often means something else, so that only its context can settle it."""
        return "?" in self.marks.get(spelling, "")

    def row(self) -> list[str]:
        """The cells under `COLUMNS`."""
        names, products = ("|".join(s + self.marks.get(s, "") for s in kind) for kind in (self.names, self.products))
        cashtags = "|".join(tag + self.marks.get(f"${tag}", "") for tag in self.cashtags)
        return [self.id, self.name, self.exchange, "|".join(self.tags), cashtags, names, products]


def from_row(id: str, name: str, exchange: str, tags: str, cashtags: str, names: str, products: str) -> Company:
    """The company of a clean row, as `Company.row` writes it."""
    marks: dict[str, str] = {}
    return Company(
        id,
        name,
        exchange,
        tuple(tags.split("|")) if tags else (),
        (id,) if cashtags == id else _unmarked(cashtags, marks, "$") if cashtags else (),
        _unmarked(names, marks) if names else (),
        _unmarked(products, marks) if products else (),
        marks,
    )


def _unmarked(cell: str, marks: dict[str, str], sign: str = "") -> tuple[str, ...]:
    if not ("?" in cell or "~" in cell or "!" in cell):
        return tuple(cell.split("|"))
    spellings = []
    for marked in cell.split("|"):
        spelling = marked.rstrip(MARKS)
        if spelling != marked:
            marks[sign + spelling] = marked[len(spelling) :]
        spellings.append(spelling)
    return tuple(spellings)


def read_rows(path: Path) -> list[list[str]]:
    """The rows under the header of a tab-separated file that ships with the project."""
    return [line.split("\t") for line in path.read_text(encoding="utf-8").splitlines()[1:]]


@functools.cache
def keyed_rows(path: Path) -> dict[str, str]:
    """The rest of each row by its first cell, for a file of which a run needs only a few rows."""
    return dict(line.split("\t", 1) for line in path.read_text(encoding="utf-8").splitlines()[1:])
