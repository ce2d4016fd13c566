"""What a submit tells the workers. It is in the topology's configuration, which Storm's UI shows: no secrets."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

import msgspec

from tickerstorm.settings import ENV_PREFIX, FILE_SETTINGS, Secret, Settings

CONF_KEY = "tickerstorm.plan"
CARRIED_SETTINGS = (*FILE_SETTINGS, "model_dir")

JAR = Path(__file__).parent.parent
"""On a worker, the folder into which Storm has unpacked the jar."""


class Plan(msgspec.Struct, frozen=True):
    settings: Settings
    """The paths in `CARRIED_SETTINGS` are relative to the jar."""
    sources: tuple[str, ...]
    """One for each task of the spout."""
    model_version: str
    """Worked out at submit, so that only the sentiment bolt has to load the model."""
    tasks: dict[str, int]
    batch_size: int
    window: int
    """The most batches that one source has in flight."""

    def to_conf(self) -> dict[str, str]:
        return {CONF_KEY: msgspec.json.encode(self).decode()}

    @classmethod
    def from_conf(cls, conf: Mapping[str, Any]) -> "Plan":
        """The plan as it applies on this worker, whose own secrets win over a file that the submit named."""
        plan = msgspec.json.decode(conf[CONF_KEY], type=cls)
        here: dict[str, str | None] = {
            name: str(JAR / path) for name in CARRIED_SETTINGS if (path := getattr(plan.settings, name))
        }
        for secret in get_args(Secret):
            variable = ENV_PREFIX + secret.upper()
            if os.environ.get(variable) or os.environ.get(f"{variable}_FILE"):
                here[f"{secret}_file"] = None
        return msgspec.structs.replace(plan, settings=msgspec.structs.replace(plan.settings, **here))
