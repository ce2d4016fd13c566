from itertools import islice

import pytest

from tests.live.x_server import matches
from tickerstorm.companies import Linker, load_registry
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.sources.x import planned_rules
from tickerstorm.sources.x.rules import Plan, companies_of


def brings(watch, text, lang="en", **settings):
    return any(matches(rule, text, lang) for rule in planned_rules(Settings(watch=(watch,), **settings)))


@pytest.mark.parametrize(
    ("watch", "text", "expected"),
    [
        ("AAPL", "$aapl is up", True),
        ("AAPL", "Apple shares are up", True),
        ("AAPL", "$TSLA is up", False),
        ("TGT", "My target is a marathon", False),
        ("TGT", "Target earnings disappoint", True),
        ("Umicore", "Umicore stijgt", True),
        ("BRK.B", "$BRK.B is up", True),
        ("GOOG", "$GOOGL is up", True),
        ("GLE.PA", "Société Générale recule", True),
        ("GLE.PA", "Societe Generale recule", True),
        ("EBR:UCB", "$UCB.BR is up", True),
    ],
)
def test_a_rule_brings_the_posts_about_its_company(watch, text, expected):
    assert brings(watch, text) == expected


def test_only_the_chosen_languages_are_paid_for():
    assert brings("AAPL", "$AAPL", "nl")
    assert not brings("AAPL", "$AAPL", "de")
    assert not brings("AAPL", "$AAPL", "nl", languages=("en",))


def test_no_rules_can_be_planned_without_a_watchlist():
    with pytest.raises(TickerstormError, match="--watch"):
        planned_rules(Settings())


def test_a_long_watchlist_is_packed_within_the_limits():
    ids = (company.id for company in load_registry(Settings()) if company.exchange in ("XNYS", "XNAS"))
    settings = Settings(watch=tuple(f"NYSE:{company}" for company in islice(ids, 2500)))
    plan = Plan(settings, Linker(settings))
    rules = plan.rules()
    assert len(plan.companies) > 2400
    assert len(rules) <= 1000
    assert max(map(len, rules)) <= 1024
    assert companies_of(rules.values()) == set(plan.companies)
    assert len(plan.rules(paused={"AAPL"}).keys() - rules.keys()) == 1
    with pytest.raises(TickerstormError, match="room for 10"):
        plan.rules(slots=10)


def test_only_our_own_rules_are_changed_and_only_when_they_differ(x, start_x, caplog):
    theirs = [x.add_rule("cats"), x.add_rule("dogs", "pets")]
    x.add_rule("$MSFT", "tickerstorm:MSFT")
    first = start_x()
    first.state("running")
    first.source.close()
    ours = planned_rules(Settings(watch=("AAPL", "TSLA")))
    assert [rule["value"] for rule in x.rules.values()] == ["cats", "dogs", *ours]
    assert list(x.rules.values())[:2] == theirs
    assert "2 rules that are not ours" in caplog.text

    changes = x.rule_changes
    start_x().state("running")
    assert x.rule_changes == changes


def test_companies_share_a_rule_when_other_rules_leave_little_room(x, start_x):
    for number in range(999):
        x.add_rule(f"other{number}")
    start_x().state("running")
    assert list(x.rules.values())[-1]["tag"] == "tickerstorm:AAPL,TSLA"
