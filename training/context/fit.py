"""Trains a network for a set number of steps, and goes on from its checkpoint if it was stopped."""

import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import torch
from torch import Tensor, nn

from tickerstorm.text.context.pieces import PieceTable
from training.context.batches import CutLesson, batches, cut_lessons
from training.context.network import Network
from training.lessons import Chances, Lesson

WARM_UP_STEPS = 50
CHECKPOINT_STEPS = 100
HEAD_RATE = 1e-3
PIECES_RATE = 5e-4
IMPORTANCE_WEIGHT = 0.8
EVENT_WEIGHT = 0.6

Course = Callable[[random.Random], Sequence[Lesson]]
"""Draws the lessons of one pass."""


class Schedule(NamedTuple):
    steps: int
    rate: float
    pieces: int
    """How many pieces a step takes."""
    frozen: int = 0
    """How many of the lowest layers, and with them the pieces' vectors, stay as they were pretrained."""


def fit(network: Network, vocabulary: PieceTable, course: Course, schedule: Schedule, checkpoint: Path) -> None:
    optimisers = _optimisers(network, schedule)
    step = passes = passed_steps = 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        network.load_state_dict(saved["weights"])
        for optimiser, state in zip(optimisers, saved["optimisers"], strict=True):
            optimiser.load_state_dict(state)
        step, passes, passed_steps = saved["progress"]
    losses = []
    while step < schedule.steps:
        chance = random.Random(passes)
        groups = batches(list(cut_lessons(course(chance), vocabulary)), schedule.pieces, chance)
        print(f"{checkpoint.stem}: pass {passes + 1} has {sum(map(len, groups)):,} texts in {len(groups):,} steps")
        for batch in groups[step - passed_steps : schedule.steps - passed_steps]:
            step += 1
            loss = _loss(batch, network(batch))
            losses.append(loss.item())
            _learn(loss, optimisers, min(step / WARM_UP_STEPS, 1.5 * (1 - (step - 1) / schedule.steps), 1))
            if step % CHECKPOINT_STEPS == 0 or step == schedule.steps:
                states = [optimiser.state_dict() for optimiser in optimisers]
                saved = {
                    "weights": network.state_dict(),
                    "optimisers": states,
                    "progress": (step, passes, passed_steps),
                }
                torch.save(saved, checkpoint.with_suffix(".part"))
                checkpoint.with_suffix(".part").replace(checkpoint)
                recent = fmean(losses[-CHECKPOINT_STEPS:])
                print(f"step {step} of {schedule.steps}: loss {recent:.3f}, {time.process_time():.0f} s", flush=True)
        passes, passed_steps = passes + 1, step


def _optimisers(network: Network, schedule: Schedule) -> list[torch.optim.Optimizer]:
    """AdamW, with sparse updates of the pieces' vectors, which are most of the weights."""
    if schedule.frozen:
        for part in (network.pieces, network.positions, network.norm, network.layers[: schedule.frozen]):
            part.requires_grad_(False)
    body = [weight for weight in (*network.norm.parameters(), *network.layers.parameters()) if weight.requires_grad]
    heads = [*network.sentiment.parameters(), *network.worth.parameters()]
    groups = [{"params": body, "top": schedule.rate}, {"params": heads, "top": HEAD_RATE}]
    dense = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    sparse = torch.optim.SparseAdam([{"params": [network.pieces.weight], "top": PIECES_RATE}])
    network.positions.requires_grad_(False)
    return [dense, sparse]


def _loss(batch: Sequence[CutLesson], logits: tuple[Tensor, Tensor, Tensor]) -> Tensor:
    questions = [question for lesson in batch for question, _ in lesson.questions]
    losses = (
        _surprise(logits[0], [each.sentiment for each in questions])
        + _surprise(logits[1], [each.importance for each in questions]) * IMPORTANCE_WEIGHT
        + _surprise(logits[2], [each.event for each in questions]) * EVENT_WEIGHT
    )
    # A batch of short texts holds more of them, and should count for more, though not for all that much more.
    return losses @ torch.tensor([each.weight for each in questions]) / (32 * len(batch)) ** 0.5


def _surprise(logits: Tensor, answers: Sequence[Chances | None]) -> Tensor:
    """The cross-entropy of each row, or minus the log of the joint chance of the classes that it allows."""
    truth, said = torch.tensor([each or (1.0,) * logits.shape[1] for each in answers]), logits.log_softmax(1)
    partial = said.masked_fill(truth == 0, -1e4).logsumexp(1)
    return -torch.where(truth.sum(1) > 1.5, partial, (truth * said).sum(1))


def _learn(loss: Tensor, optimisers: Sequence[torch.optim.Optimizer], share_of_rate: float) -> None:
    loss.backward()
    nn.utils.clip_grad_norm_([weight for group in optimisers[0].param_groups for weight in group["params"]], 2.0)
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["lr"] = group["top"] * share_of_rate
        optimiser.step()
        optimiser.zero_grad()
