"""What either engine needs: the model and the credentials."""

import os
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import get_args

from tickerstorm.doctor.finding import Finding
from tickerstorm.errors import TickerstormError
from tickerstorm.records import Post
from tickerstorm.settings import ENV_PREFIX, Secret, Settings


def check_model(settings: Settings) -> Iterator[Finding]:
    """Loads the model and every file that the settings name, and scores one post."""
    from tickerstorm.companies import load_watchlist
    from tickerstorm.pipeline.steps import Steps

    try:
        steps = Steps(settings)
        steps.score(Post("1", "$AAPL beats estimates", datetime.now(UTC), "en"))
        load_watchlist(settings)
    except TickerstormError as error:
        yield Finding("Model and files", "failed", str(error))
    except ImportError as error:
        yield Finding("Model and files", "failed", f"{error}: install tickerstorm's dependencies again.")
    else:
        yield Finding("Model and files", "ok", f"{steps.model.version} scores a post")


def check_credentials(settings: Settings) -> Iterator[Finding]:
    """Reads each secret, and sends none of them anywhere."""
    needed = {"x_token": "the source x"} if "x" in settings.source.lower().replace(" ", "").split(",") else {}
    found, faults = [], []
    for name in get_args(Secret):
        variable = ENV_PREFIX + name.upper()
        try:
            if settings.secret(name):
                found.append(name)
            elif path := getattr(settings, f"{name}_file") or os.environ.get(f"{variable}_FILE"):
                faults.append(f"{path}, which {variable}_FILE names, is empty: put the secret in it.")
            elif name in needed:
                faults.append(f"For {needed[name]}, set {variable} or {variable}_FILE; on Storm, on every worker.")
        except TickerstormError as error:
            faults.append(str(error))
    yield from (Finding("Credentials", "failed", fault) for fault in faults)
    if not faults:
        yield Finding(
            "Credentials", "ok", f"found {', '.join(found)}" if found else "none set, and the source needs none"
        )
