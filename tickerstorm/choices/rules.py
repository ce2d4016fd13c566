"""Alert rules as a user writes them."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from tickerstorm.companies import Registry
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import AlertRule
from tickerstorm.terminal import printable

MAX_NAME_CHARS = 60


def rule_from(fields: Mapping[str, Any]) -> AlertRule:
    """Takes values as JSON, a form or a command line gives them. One that is None or empty keeps its default."""
    given = {name: value for name, value in fields.items() if value not in (None, "")}
    for name in ("companies", "events"):
        if isinstance(given.get(name), str):
            given[name] = [item.strip() for item in re.split("[,;]", given[name]) if item.strip()]
    try:
        rule = msgspec.convert(given, AlertRule, strict=False)
    except msgspec.ValidationError as error:
        raise TickerstormError(f"The rule is wrong: {_in_plain_words(str(error))}.") from None
    if not 0 < len(rule.name) <= MAX_NAME_CHARS or printable(rule.name).strip() != rule.name:
        raise TickerstormError(f"A rule needs a name of at most {MAX_NAME_CHARS} characters, on one line.")
    return rule


def _in_plain_words(complaint: str) -> str:
    if not (found := re.fullmatch(r"Expected `(\w+)[^`]*`( [<>]= [\d.]+)?.* - at `\$\.(\w+).*", complaint)):
        return complaint
    kind = {"float": "a number", "int": "a whole number", "array": "a list"}.get(found[1], "text")
    limit = (found[2] or "").replace(">=", "of at least").replace("<=", "of at most")
    return f"`{found[3]}` must be {kind}{limit}"


def with_ids(rule: AlertRule, registry: Registry) -> AlertRule:
    """The rule with each of its companies, however that was written, as an id."""
    ids = [entry if registry.get(entry) else registry.resolve(entry).id for entry in rule.companies]
    return msgspec.structs.replace(rule, companies=tuple(dict.fromkeys(ids)))
