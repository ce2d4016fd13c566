"""The tab-separated files that the rebuild reads and writes."""

from collections.abc import Iterable, Sequence
from pathlib import Path

HERE = Path(__file__).parent


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    path.write_text("".join("\t".join(row) + "\n" for row in (header, *rows)), encoding="utf-8")
