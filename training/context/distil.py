"""Step 4: trains a few of the teacher's layers to give its states, attention and answers."""

import argparse
import pickle
import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from tickerstorm.text.context.pieces import PAD
from training.context.corpus import WORK, Lesson, batches
from training.context.network import Answers, Network, Optimiser, label_loss, padded_ids
from training.context.schedule import Schedule, add_schedule_options

LAYERS = (0, 3, 7, 11)
TEMPERATURE = 2.0


def loss_of(batch: Sequence[Lesson], student: Answers, teacher: Answers) -> Tensor:
    soft, taught = (student.logits / TEMPERATURE).log_softmax(1), (teacher.logits / TEMPERATURE).softmax(1)
    answers = TEMPERATURE**2 * torch.nn.functional.kl_div(soft, taught, reduction="sum")
    attention = torch.nn.functional.kl_div((student.attention + 1e-8).log(), teacher.attention, reduction="sum")
    real = padded_ids(batch) != PAD
    states = (student.states - teacher.states)[real].square().mean() / teacher.states[real].var()
    return (answers + 0.25 * label_loss(batch, student.logits) + 0.1 * attention) / 32 + 2 * states


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--start", type=Path, default=WORK / "teacher.pt", help="the teacher, or a student to go on from"
    )
    add_schedule_options(parser, minutes=40, rate=2.5e-4)
    options = parser.parse_args()
    torch.manual_seed(0)
    random.seed(0)
    lessons, states, head = pickle.loads((WORK / "taught.pickle").read_bytes())
    student = Network.load(options.start)
    if len(student.encoder.encoder.layer) > max(LAYERS):
        student = Network.load(options.start, LAYERS)
    optimiser, schedule = Optimiser(student), Schedule(options, student, WORK / "student.pt")
    while schedule.running:
        for indices in batches(lessons, pieces=700):
            batch = [lessons[index] for index in indices]
            with torch.no_grad():
                taught = head.answer(batch, pad_sequence([torch.from_numpy(states[i]) for i in indices], True).float())
            if not schedule.step(optimiser, loss_of(batch, student(batch), taught)):
                break


if __name__ == "__main__":
    main()
