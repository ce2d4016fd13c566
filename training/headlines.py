"""The headlines that may be learned from: as feeds delivered them, and labelled for each company."""

import csv
import gzip
import hashlib
import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from training.datasets import OWN_DATA, public_data

COLLECTIONS = ("feeds", "searches", "tagged", "world", "releases", "dutch", "french")
MEASURED_FROM = "2026-05"
"""Later headlines are kept for measuring."""

MAX_LABELLED_COMPANIES = 5

_SIGNS = {"P": "positive", "N": "negative", "U": "neutral"}
_FIELDS = ("name", "ticker", "label", "event", "importance")

Row = dict[str, Any]


@cache
def feed_items() -> list[Row]:
    """The different headlines, in the order of their files."""
    kept_out = {row["text"] for path in (public_data() / "dev").glob("*.jsonl") for row in _lines(path)}
    items: dict[str, Row] = {}
    for name in COLLECTIONS:
        with gzip.open(public_data() / f"news/{name}.jsonl.gz") as file:
            for row in map(json.loads, file):
                text = row["text"].partition("\n")[0]
                if row.get("created_at", "") < MEASURED_FROM and text not in kept_out:
                    items.setdefault(text, row | {"text": text, "lang": row.get("lang", "en"), "from": name})
    return list(items.values())


def labelled_sets(other_rows: tuple[Row, ...] = ()) -> dict[str, list[Row]]:
    """The public set and each table in training/data/news, by name. A table may also label `other_rows`.

    Real texts are other people's, so a table holds only a hash of each.
    """
    by_hash = {hashlib.sha256(row["text"].encode()).hexdigest()[:16]: row for row in (*other_rows, *feed_items())}
    public = public_data() / "train/news-2026-model-labelled.jsonl"
    tables = {path.stem: list(_table(path, by_hash)) for path in sorted((OWN_DATA / "news").glob("*.tsv"))}
    return {public.stem: _lines(public), **tables}


def _lines(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def _table(path: Path, by_hash: Mapping[str, Row]) -> Iterator[Row]:
    lines = [line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("# ")]
    for cells in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
        companies = [_company(each) for each in cells["labels"].split(";") if each != "-"]
        if "text" in cells:
            yield {"text": cells["text"].replace("\\n", "\n"), "lang": path.stem[-2:], "companies": companies}
        elif row := by_hash.get(cells["hash"]):
            yield row | {"companies": companies}


def _company(label: str) -> Row:
    given = dict(zip(_FIELDS, label.split("|"), strict=True))
    event = given["event"].strip("-") or None
    return given | {"label": _SIGNS[given["label"]], "event": event, "importance": int(given["importance"])}
