"""Ends a run with one line on what was skipped, and on the command that runs that too."""

import re
from collections import Counter

NO_PUBLIC_DATA = "set PUBLIC_DATA_DIR to the folder of public data sets"
SLOW = "slow: add --slow, or name its file"


def closing_line(reasons):
    """`reasons` has an entry for each skipped test."""
    needs = Counter(map(_need, reasons))
    listed = ", ".join(f"{count} {need}" for need, count in needs.most_common())
    data = "PUBLIC_DATA_DIR=path/to/data " if any("public data" in need for need in needs) else ""
    return f"Skipped {len(reasons)} ({listed}). To run those too, on Debian: {data}.ci/run"


def _need(reason):
    reason = reason.removeprefix("Skipped: ")
    if program := re.fullmatch(r"(\S+) is not installed", reason):
        return f"for lack of {program[1]}"
    known = {NO_PUBLIC_DATA: "for lack of the public data", SLOW: "marked slow"}
    return known.get(reason, f"because {reason}")
