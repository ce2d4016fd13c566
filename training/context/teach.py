"""Step 2: fine-tunes all twelve layers on the labelled posts. The result is too slow to ship, and is the teacher."""

import argparse
import random
from pathlib import Path

import torch

from training.context.corpus import WORK, Lesson, Reader, batches, labelled
from training.context.network import Network, Optimiser, label_loss
from training.context.schedule import Schedule, add_schedule_options
from training.context.variations import joined

SHARES = {
    "news-en": 0.8,
    "news-nl": 0.8,
    "targets-headlines-en": 0.5,
    "targets-news-en": 0.2,
    "traders-model-labelled-en": 0.7,
    "adjectives": 0.3,
    "terms": 0.5,
}
"""How much of a set one pass takes, by the start of its name. Other sets are taken whole."""

JOINED = {"en": 1200, "fr": 200, "nl": 200}


def one_pass(reader: Reader) -> list[Lesson]:
    lessons = []
    by_language: dict[str, list[Lesson]] = {}
    for name, examples in labelled().items():
        share = next((share for start, share in SHARES.items() if name.startswith(start)), 1.0)
        # Posts whose companies differ are rare, and all that teaches the head to tell them apart.
        kept = [example for example in examples if len(set(example.targets.values())) > 1 or random.random() < share]
        read = reader.lessons(kept)
        lessons += read
        if not name.startswith("terms"):
            by_language.setdefault(name[-2:], []).extend(read)
    for lang, count in JOINED.items():
        lessons += joined(by_language[lang], lang, count, reader.vocabulary)
    return lessons


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--start", type=Path, default=WORK / "base.pt", help="the checkpoint to go on from")
    parser.add_argument("--out", type=Path, default=WORK / "teacher.pt", help="the checkpoint to write")
    add_schedule_options(parser, minutes=50, rate=1e-4)
    options = parser.parse_args()
    torch.manual_seed(0)
    random.seed(0)
    reader, network = Reader(), Network.load(options.start)
    optimiser, schedule = Optimiser(network), Schedule(options, network, options.out)
    while schedule.running:
        lessons = one_pass(reader)
        print(f"A pass of {len(lessons):,} posts, {sum(len(lesson.ids) for lesson in lessons):,} pieces.", flush=True)
        for indices in batches(lessons, pieces=600):
            batch = [lessons[index] for index in indices]
            if not schedule.step(optimiser, label_loss(batch, network(batch).logits) / 32):
                break


if __name__ == "__main__":
    main()
