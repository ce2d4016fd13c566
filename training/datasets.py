"""The labelled sets that the sentiment models learn from: public ones, and those made for this project.

PUBLIC_DATA_DIR holds the public ones: train/NAME.jsonl and dev/NAME.jsonl in the format of `tickerstorm evaluate`,
unlabelled/NAME.jsonl with a `text` in each row, news/NAME.jsonl.gz as plain posts, news/prices.csv.gz,
lexicons/fr-sentiment.xml, lexicons/nl-sentiment.xml and market/tweets.jsonl.gz.
"""

import csv
import gzip
import hashlib
import html
import json
import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from tickerstorm.errors import TickerstormError
from tickerstorm.text.examples import Example, read_examples
from training.rewritten import denied, with_verdicts

OWN_DATA = Path(__file__).parent / "data"
LABELS_BY_HASH = OWN_DATA / "labels/unlabelled-model-labelled-en.tsv"
WORK = Path(os.environ.get("TRAINING_WORK_DIR", Path(__file__).parent / "work"))
PUBLIC_SETS = (
    "news-en",
    "news-nl",
    "traders-en",
    "targets-headlines-en",
    "targets-news-en",
    "recent-model-labelled-en",
)


def public_data() -> Path:
    folder = os.environ.get("PUBLIC_DATA_DIR")
    if not folder or not Path(folder, "train").is_dir():
        raise TickerstormError(
            "Set PUBLIC_DATA_DIR to the folder of public data; training/datasets.py lists its files."
        )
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
    sets[LABELS_BY_HASH.stem] = _labelled_by_hash()
    examples = [example for each in sets.values() for example in each]
    return sets | {"verdicts": with_verdicts(examples), "denials": denied(examples)}


def unlabelled_sets() -> dict[str, list[str]]:
    """The texts of each file in unlabelled/, by its name."""
    paths = sorted((public_data() / "unlabelled").glob("*.jsonl"))
    return {path.stem: texts_of(path) for path in paths}


def texts_of(path: Path) -> list[str]:
    return [json.loads(line)["text"] for line in path.read_bytes().splitlines()]


def _labelled_by_hash() -> list[Example]:
    """Posts of unlabelled/ in the order of their labelling. As they are other people's, only a hash is kept here."""
    texts = {
        hashlib.sha256(text.encode()).hexdigest()[:16]: text for each in unlabelled_sets().values() for text in each
    }
    with LABELS_BY_HASH.open(encoding="utf-8", newline="") as file:
        rows = [
            {
                "text": texts[row["hash"]],
                "label": row["label"],
                "targets": dict(each.rsplit("=", 1) for each in row["targets"].split(";") if each),
                "lang": "en",
            }
            for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        ]
    return msgspec.convert(rows, list[Example])


def market_tweets() -> Iterator[tuple[str, str]]:
    """The id and text of each tweet in the market recording."""
    with gzip.open(public_data() / "market" / "tweets.jsonl.gz", "rt", encoding="utf-8") as file:
        for line in file:
            tweet = json.loads(line)
            yield tweet["id_str"], html.unescape(tweet["text"])
