"""Where each piece stands relative to the company asked about. Training uses the same code."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tickerstorm.text.context.pieces import COMPANY

_STEPS = np.array([-16, -10, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 7, 11, 17])
_DISTANCES = len(_STEPS) + 1
NO_COMPANY = _DISTANCES * 3
PLACINGS = NO_COMPANY + 1


def placings(ids: NDArray[np.int64], own: Sequence[int]) -> NDArray[np.int64]:
    """A class for each piece: its signed distance from the company, and whether a rival is nearer or in between."""
    if not own:
        return np.full(len(ids), NO_COMPANY)
    positions = np.arange(len(ids))
    mine = np.array(own)
    nearest = mine[np.abs(positions[:, None] - mine).argmin(axis=1)]
    distance = positions - nearest
    classes = np.searchsorted(_STEPS, distance, side="right")
    rivals = ids == COMPANY
    rivals[mine] = False
    if rivals.any():
        passed = rivals.cumsum()
        between = passed != passed[nearest]
        nearer = np.abs(positions[:, None] - positions[rivals]).min(axis=1) < np.abs(distance)
        classes += _DISTANCES * np.where(between, 2, nearer)
    return classes
