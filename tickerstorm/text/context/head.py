"""Turns the encoder's output into logits about one company."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class OutputHead:
    """The encoder's last step gives three projections of each piece, which do not depend on the company.

    This is the rest: it is cheap, so a post with many companies still needs the encoder only once.
    """

    def __init__(self, placing: Floats, aimed: Floats, first_column: int) -> None:
        self._placing, self._aimed = placing, aimed
        width, outputs = aimed.shape
        self.end_column = first_column + 2 * width + outputs
        self._piece, self._company = (
            slice(first_column, first_column + width),
            slice(first_column + width, self.end_column - outputs),
        )
        self._plain = slice(self.end_column - outputs, self.end_column)

    def read(
        self, projected: Floats, placings: NDArray[np.int64], own: Sequence[int], unheeded: NDArray[np.bool_] | None
    ) -> tuple[Floats, Floats]:
        """Each piece's share of the attention, and its logits."""
        hidden = projected[:, self._piece] + self._placing[placings]
        if own:
            hidden += projected[list(own), self._company].sum(axis=0) / len(own)
        out = projected[:, self._plain] + np.maximum(hidden, 0) @ self._aimed
        salience = out[:, -1] if unheeded is None else np.where(unheeded, -np.inf, out[:, -1])
        attention = np.exp(salience - salience.max())
        return attention / attention.sum(), out[:, :-1]
