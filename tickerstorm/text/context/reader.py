"""One encoder with its heads and vocabulary, and where each language's is found."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickerstorm.errors import TickerstormError
from tickerstorm.text.context.encoder import Encoder
from tickerstorm.text.context.head import OutputHead
from tickerstorm.text.context.layout import placings
from tickerstorm.text.context.pieces import COMPANY
from tickerstorm.text.context.vocabularies import load_vocabulary
from tickerstorm.text.weights import WEIGHTS

FILES = ("encoder.onnx", "head.npz", "vocabulary.tsv")

ANY_LANGUAGE = "multilingual"
"""Stands for a language that has no encoder of its own."""

SHIPPED = {ANY_LANGUAGE: WEIGHTS / "context", "en": WEIGHTS / "context/en"}


def folders(model_dir: str | None) -> dict[str, Path]:
    """The folder of each language's encoder.

    A user's multilingual encoder, in `context/`, reads every language that has none of the user's, in `context/XX/`.
    """
    if model_dir is None:
        return SHIPPED
    own = Path(model_dir).expanduser() / "context"
    by_language = {path.parent.name: path.parent for path in sorted(own.glob(f"*/{FILES[0]}"))}
    if not (own / FILES[0]).exists() and (by_language or own.with_name("words").is_dir()):
        return SHIPPED | by_language
    return {ANY_LANGUAGE: own} | by_language


class Evidence(NamedTuple):
    """A text's logits of being positive and negative, each against being neutral."""

    positive: float
    negative: float
    leanings: list[float]
    """Each piece's part of `positive - negative`."""


class ContextReader:
    def __init__(self, folder: Path) -> None:
        try:
            files = [(folder / name).read_bytes() for name in FILES]
            self._encoder = Encoder(files[0])
            with np.load(folder / "head.npz") as heads:
                self._sentiment = OutputHead(heads["placing"], heads["aimed"], 0)
                # An encoder that has learned only sentiment leaves events and impact to the linear reader.
                self.judges_worth = "worth_aimed" in heads
                if self.judges_worth:
                    self._worth = OutputHead(heads["worth_placing"], heads["worth_aimed"], self._sentiment.end_column)
            vocabulary = load_vocabulary(folder / "vocabulary.tsv")
        except Exception as error:  # ONNX Runtime raises nothing narrower.
            raise TickerstormError(
                f"Cannot load the context model from {folder}: {error}. "
                "Write it with `python -m training.context --model-dir DIR`, or leave model_dir unset."
            ) from None
        self.digest = b"".join(hashlib.sha256(content).digest() for content in files)
        self.cut = lru_cache(maxsize=4)(vocabulary.cut)
        self._projected = lru_cache(maxsize=16)(self._project)
        # Keyed by pieces, so that posts that differ only in their links or companies share an entry.
        self.evidence = lru_cache(maxsize=10_000)(self._weigh)
        self.worth_logits = lru_cache(maxsize=2_000)(self._judge)

    def _project(self, ids: tuple[int, ...]) -> NDArray[np.float32]:
        return self._encoder(np.array(ids, np.int64))

    def _weigh(self, ids: tuple[int, ...], own: tuple[int, ...]) -> Evidence:
        pieces = np.array(ids, np.int64)
        attention, logits = self._sentiment.read(self._projected(ids), placings(pieces, own), own, pieces <= COMPANY)
        negative, neutral, positive = (attention @ logits).tolist()
        return Evidence(positive - neutral, negative - neutral, (attention * (logits[:, 2] - logits[:, 0])).tolist())

    def _judge(self, ids: tuple[int, ...], own: tuple[int, ...]) -> NDArray[np.float32]:
        attention, logits = self._worth.read(self._projected(ids), placings(np.array(ids), own), own, None)
        return attention @ logits
