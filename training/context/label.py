"""Step 3: records what the teacher makes of labelled, unlabelled and made-up posts."""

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
from training.context.variations import joined, reworded

UNLABELLED = {"market": 9000, "events": 7000}
REWORDED = {"en": 4000, "fr": 4000, "nl": 3000}
JOINED = {"en": 2500, "fr": 300, "nl": 300}


def gather(reader: Reader, share: float) -> list[Lesson]:
    def some(items: list, count: int) -> list:
        return random.sample(items, min(len(items), round(count * share)))

    sets = labelled()
    lessons = []
    for lang in REWORDED:
        posts = [
            post
            for name in sets
            if name.endswith(lang) and not name.startswith(("terms", "adj"))
            for post in sets[name]
        ]
        read = reader.lessons(some(posts, len(posts)))
        lessons += read + joined(read, lang, round(JOINED[lang] * share), reader.vocabulary)
        # Real English news is plentiful below; it is everyday and traders' talk that is short.
        talk = [
            post for name in sets if name.endswith("written-en") and not name.startswith("terms") for post in sets[name]
        ]
        lessons += reader.lessons(reworded(talk if lang == "en" else posts, lang, round(REWORDED[lang] * share)))
    for name in sets:
        if name.startswith(("terms", "adj")):
            lessons += reader.lessons(some(sets[name], len(sets[name])))
    for name, posts in unlabelled().items():
        read = reader.lessons(some(posts, 3 * UNLABELLED[name]))
        # Robots post the same words with other numbers all day.
        varied = {lesson.ids[:7].tobytes(): lesson for lesson in read if (lesson.ids == COMPANY).sum() <= 4}
        lessons += some([lesson for lesson in varied.values() if len(lesson.ids) < 45], UNLABELLED[name])
    return lessons


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teacher", type=Path, default=WORK / "teacher.pt")
    parser.add_argument("--share", type=float, default=1.0, help="the part of the posts to take, for a quick trial")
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
