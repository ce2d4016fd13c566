import json
import random
from datetime import timedelta

import pytest

from stand_ins.market import MONDAY

OPINIONS = ["beats estimates", "misses badly", "looks great", "is awful", "reports on Tuesday", "soars", "plunges"]
ASIDES = ["today", "again", "this week", "says my broker", "as expected", "in early trade", "at the open", "once more"]


@pytest.fixture(autouse=True)
def _quick_model(monkeypatch, _own_settings):
    monkeypatch.setenv("TICKERSTORM_MODEL", "words")


@pytest.fixture
def posts():
    """Five made-up days about three companies."""
    rng = random.Random(7)
    return [
        {
            "id": str(n),
            "text": f"${rng.choice(['AAPL', 'MSFT', 'KO'])} {rng.choice(OPINIONS)} {rng.choice(ASIDES)}",
            "created_at": (MONDAY + timedelta(minutes=6 * n)).isoformat(),
            "lang": "en",
            "author": f"author{rng.randrange(300)}",
            "followers": rng.randrange(10_000),
        }
        for n in range(1200)
    ]


@pytest.fixture
def recording(tmp_path):
    def write(posts, name="posts.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(post) + "\n" for post in posts))
        return tmp_path / name

    return write
