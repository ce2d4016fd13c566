"""Step 3: records what the teacher makes of unlabelled and made-up posts."""

import argparse
import pickle
import random
from pathlib import Path

import torch

from tickerstorm.text.context.encoder import Encoder
from tickerstorm.text.context.pieces import COMPANY
from training.context.corpus import WORK, Lesson, Reader, labelled, unlabelled
from training.context.export import write_encoder
from training.context.network import Network
from training.context.variations import reworded

UNLABELLED = {"market": 9000, "events": 7000}
REWORDED = {"en": 4000, "fr": 4000, "nl": 3000}


def gather(reader: Reader, share: float) -> list[Lesson]:
    def some(items: list, count: int) -> list:
        return random.sample(items, min(len(items), round(count * share)))

    sets = {name: posts for name, posts in labelled().items() if not name.startswith("terms")}
    lessons = []
    for lang, count in REWORDED.items():
        # Real English news is plentiful below; it is everyday and traders' talk that is short.
        ending = "written-en" if lang == "en" else lang
        posts = [post for name in sets if name.endswith(ending) for post in sets[name]]
        lessons += reader.lessons(reworded(posts, lang, round(count * share)))
    for name, posts in unlabelled().items():
        read = reader.lessons(some(posts, 3 * UNLABELLED[name]))
        # Robots post the same words with other numbers all day.
        varied = {lesson.ids[:7].tobytes(): lesson for lesson in read if (lesson.ids == COMPANY).sum() <= 4}
        lessons += some([lesson for lesson in varied.values() if len(lesson.ids) < 45], UNLABELLED[name])
    return lessons


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teacher", type=Path, default=WORK / "teacher.pt")
    parser.add_argument("--share", type=float, default=1.0, help="the part of the posts to take")
    options = parser.parse_args()
    teacher = Network.load(options.teacher)
    write_encoder(teacher, WORK / "teacher.onnx", projected=False)
    encoder = Encoder((WORK / "teacher.onnx").read_bytes())
    lessons = gather(Reader(), options.share)
    print(f"{len(lessons):,} posts, {sum(len(lesson.ids) for lesson in lessons):,} pieces.", flush=True)
    states = [torch.from_numpy(encoder(lesson.ids)).half().numpy() for lesson in lessons]
    (WORK / "taught.pickle").write_bytes(pickle.dumps((lessons, states, teacher.head)))


if __name__ == "__main__":
    main()
