"""Step 4: trains a few of the teacher's layers on the labels, and to give its states, attention and answers."""

import argparse
import pickle
import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from tickerstorm.text.context.pieces import PAD
from training.context.corpus import WORK, Lesson, Reader, batches
from training.context.network import Answers, Network, Optimiser, label_loss, padded_ids
from training.context.schedule import Schedule, add_schedule_options
from training.context.teach import one_pass

LAYERS = (0, 3, 7, 11)
TEMPERATURE = 2.0


def loss_of(batch: Sequence[Lesson], student: Answers, teacher: Answers) -> Tensor:
    soft, taught = (student.logits / TEMPERATURE).log_softmax(1), (teacher.logits / TEMPERATURE).softmax(1)
    answers = TEMPERATURE**2 * torch.nn.functional.kl_div(soft, taught, reduction="sum")
    attention = torch.nn.functional.kl_div((student.attention + 1e-8).log(), teacher.attention, reduction="sum")
    real = padded_ids(batch) != PAD
    states = (student.states - teacher.states)[real].square().mean() / teacher.states[real].var()
    return (answers + 0.1 * attention) / 32 + states


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--start", type=Path, default=WORK / "teacher.pt", help="the teacher, or a student to go on from"
    )
    add_schedule_options(parser, minutes=40, rate=2.5e-4)
    options = parser.parse_args()
    torch.manual_seed(0)
    random.seed(1)
    lessons, states, head = pickle.loads((WORK / "taught.pickle").read_bytes())
    student = Network.load(options.start)
    if len(student.encoder.encoder.layer) > max(LAYERS):
        student = Network.load(options.start, LAYERS)
    optimiser, schedule = Optimiser(student), Schedule(options, student, WORK / "student.pt")
    reader = Reader()
    while schedule.running:
        known = one_pass(reader)
        mixed = [(source, indices) for source in (lessons, known) for indices in batches(source, pieces=700)]
        random.shuffle(mixed)
        for source, indices in mixed:
            batch = [source[index] for index in indices]
            if source is known:
                loss = label_loss(batch, student(batch).logits) / 32
            else:
                with torch.no_grad():
                    padded = pad_sequence([torch.from_numpy(states[index]) for index in indices], batch_first=True)
                    taught = head.answer(batch, padded.float())
                loss = loss_of(batch, student(batch), taught)
            if not schedule.step(optimiser, loss):
                break


if __name__ == "__main__":
    main()
