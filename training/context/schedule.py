"""Paces a training run by the clock, so that it ends well annealed in the time given on any machine."""

import argparse
import time
from pathlib import Path

from torch import Tensor

from training.context.network import Network, Optimiser

WARM_UP_STEPS = 30
CHECKPOINT_STEPS = 100


def add_schedule_options(parser: argparse.ArgumentParser, minutes: float, rate: float) -> None:
    parser.add_argument("--minutes", type=float, default=minutes, help="how long to train (%(default)s)")
    parser.add_argument("--rate", type=float, default=rate, help="the highest learning rate (%(default)s)")


class Schedule:
    def __init__(self, options: argparse.Namespace, network: Network, checkpoint: Path) -> None:
        self._seconds, self._rate = options.minutes * 60, options.rate
        self._network, self._checkpoint = network, checkpoint
        self._end = time.monotonic() + self._seconds
        self._losses: list[float] = []
        self.running = True

    def step(self, optimiser: Optimiser, loss: Tensor) -> bool:
        """Learns from one batch, saves now and then, and says whether there is time for more."""
        self._losses.append(loss.item())
        steps, left = len(self._losses), max(0.0, self._end - time.monotonic()) / self._seconds
        optimiser.step(loss, self._rate * min(steps / WARM_UP_STEPS, 1.3 * left, 1))
        self.running = left > 0
        if steps % CHECKPOINT_STEPS == 0 or not self.running:
            recent = self._losses[-CHECKPOINT_STEPS:]
            print(f"step {steps}, {1 - left:.0%}: loss {sum(recent) / len(recent):.3f}", flush=True)
            self._network.save(self._checkpoint)
        return self.running
