"""Made-up, model-labelled posts and headlines, each standing for a kind of fault. They are never trained on.

`expect` is `dropped-language`, or maps every company that must be found, and no other, to its label, `not-positive`,
`not-negative` or `any`. A company followed by `?` may be left out.
"""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from tickerstorm.pipeline.steps import Steps
from tickerstorm.records import Post


def _read(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()]


CASES = _read("posts.jsonl")
HARD_CASES = _read("hard_posts.jsonl")
HEADLINES = _read("headlines.jsonl")


def faults(case: dict[str, Any], steps: Steps, network: str = "plain") -> list[str]:
    """What the steps get wrong in a case."""
    scored = steps.score(Post("1", case["text"], datetime(2026, 3, 2, tzinfo=UTC), network=network))
    if case["expect"] == "dropped-language":
        return [] if scored.dropped == "language" else [f"kept as {scored.lang}"]
    labels = {mention.company: mention.label for mention in scored.mentions}
    wanted = {company.rstrip("?"): label for company, label in case["expect"].items()}
    found = [f"missed {company}" for company in case["expect"] if company[-1] != "?" and company not in labels]
    for company, label in labels.items():
        want = wanted.get(company, "absent")
        if want not in (label, "any") and (not want.startswith("not-") or want == f"not-{label}"):
            found.append(f"{company} is {label}, not {want}")
    return found
