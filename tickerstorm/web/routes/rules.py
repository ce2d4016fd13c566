"""The routes for the rules that fire alerts."""

from typing import Any

from fastapi import APIRouter, HTTPException, Response
from fastapi.concurrency import run_in_threadpool
from msgspec import Struct

from tickerstorm.choices import rule_from
from tickerstorm.queries.rule_trial import times_fired
from tickerstorm.settings import AlertRule
from tickerstorm.web.routes.body import Body, decoded, takes
from tickerstorm.web.service import WRITES, InTurn, Shared, as_json, gives

router = APIRouter(prefix="/api", tags=["Alerts"])

_RULE = takes(AlertRule, {"name": "broker-notes", "events": ["analyst"]})


class Trial(Struct):
    """How many times a rule would have fired in the last so many days."""

    times: int
    days: float


@router.get("/rules", responses=gives(list[AlertRule]))
def rules(service: InTurn) -> Response:
    """The rules in force for whoever fills the store or, until one has begun, for the service."""
    return as_json(service.desk.choices().rules)


@router.post("/rules", dependencies=WRITES, responses=gives(AlertRule), openapi_extra=_RULE)
def add_rule(body: Body, service: InTurn) -> Response:
    """Adds a rule, whose name must be new."""
    return as_json(service.desk.add_rule(rule_from(decoded(body, dict[str, Any]))))


@router.patch("/rules/{name:path}", dependencies=WRITES, status_code=204, openapi_extra=takes(dict, {"above": 0.5}))
def change_rule(body: Body, service: InTurn, name: str) -> None:
    """Changes the given fields, of which null restores the default. Or, with `on` alone, switches the rule."""
    fields = decoded(body, dict[str, Any])
    if "on" not in fields:
        service.desk.change_rule(name, fields)
    elif len(fields) == 1 and isinstance(fields["on"], bool):
        service.desk.switch_rule(name, fields["on"])
    else:
        raise HTTPException(422, "Send `on` by itself, as true or false.")


@router.delete("/rules/{name:path}", dependencies=WRITES, status_code=204)
def remove_rule(service: InTurn, name: str) -> None:
    """Removes a rule, or gives a default one its own values back."""
    service.desk.remove_rule(name)


@router.post("/rule-trials", responses=gives(Trial), openapi_extra=_RULE)
async def try_rule(body: Body, service: Shared) -> Response:
    """How often a rule would have fired lately. It need not be saved, and nothing is stored."""
    fields = decoded(body, dict[str, Any])

    def trial() -> Trial:
        rule = service.desk.checked(rule_from(fields))
        times, days = times_fired(service.store, service.settings, [rule], service.desk.choices().watchlist)
        return Trial(times[rule.name], days)

    # A trial reads days of history, so it waits in a queue of its own, apart from the quick queries.
    async with service.rule_trials.entered():
        return as_json(await run_in_threadpool(trial))
