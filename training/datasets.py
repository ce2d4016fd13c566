"""The labelled sets that the sentiment models learn from: public ones, and those made for this project."""

import csv
import gzip
import html
import json
import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from tickerstorm.errors import TickerstormError
from tickerstorm.text.examples import Example, read_examples

OWN_DATA = Path(__file__).parent / "data"
PUBLIC_SETS = ("news-en", "news-nl", "traders-en", "targets-headlines-en", "targets-news-en")


def public_data() -> Path:
    folder = os.environ.get("PUBLIC_DATA_DIR")
    if not folder or not Path(folder, "train").is_dir():
        raise TickerstormError("Set PUBLIC_DATA_DIR to the folder of public data; docs/model-card.md lists its files.")
    return Path(folder)


def training_sets() -> dict[str, list[Example]]:
    """Every set by name, including each JSON Lines file in training/data."""
    sets = {name: read_examples(public_data() / "train" / f"{name}.jsonl", name[-2:]) for name in PUBLIC_SETS}
    sets |= {path.stem: read_examples(path, "en") for path in sorted(OWN_DATA.glob("*.jsonl"))}
    # Only ids and labels are kept here: the tweets are other people's.
    texts = dict(market_tweets())
    for path in sorted(OWN_DATA.glob("traders-model-labelled*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            rows = [{"text": texts[row["id"]], "label": row["label"], "lang": "en"} for row in csv.DictReader(file)]
        sets[path.stem] = msgspec.convert(rows, list[Example])
    return sets


def market_tweets() -> Iterator[tuple[str, str]]:
    """The id and text of each tweet in the market recording."""
    with gzip.open(public_data() / "market" / "tweets.jsonl.gz", "rt", encoding="utf-8") as file:
        for line in file:
            tweet = json.loads(line)
            yield tweet["id_str"], html.unescape(tweet["text"])
