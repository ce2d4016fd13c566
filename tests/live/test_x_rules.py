from itertools import islice

import pytest

from stand_ins.x_server import matches, x_line
from tests.live.support import MemoryNotebook, watch
from tests.support import eventually
from tickerstorm.companies import Linker, load_registry, load_watchlist
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Settings
from tickerstorm.sources.x import planned_rules
from tickerstorm.sources.x.rules import RulePlan, companies_of


def american(count):
    ids = (company.id for company in load_registry(Settings()) if company.exchange in ("XNYS", "XNAS"))
    return tuple(f"NYSE:{company}" for company in islice(ids, count))


def ruled(x):
    return companies_of(rule["tag"] for rule in list(x.rules.values()))


def brings(watch, text, lang="en", **settings):
    return any(
        matches(rule, text, lang) for rule in planned_rules(Settings(watch=(watch,), **settings), MemoryNotebook())
    )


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
        planned_rules(Settings(), MemoryNotebook())


def test_a_long_watchlist_is_packed_within_the_limits():
    settings = Settings(watch=american(2500))
    plan = RulePlan(settings)
    plan.follow(load_watchlist(settings).values(), Linker(settings))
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
    ours = planned_rules(Settings(watch=("AAPL", "TSLA")), MemoryNotebook())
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


def test_200_companies_are_paused_within_the_limit_on_changes_and_the_stream_stays_up(x, start_x, clock):
    reader = start_x(watch=american(200), x_daily_budget_usd=2.8)
    reader.state("running")
    companies = sorted(ruled(x))
    assert len(companies) > 190 and len(x.rules) < 30
    for company in companies[:150]:
        x.send(x_line("Look at this") | {"matching_rules": [{"tag": f"tickerstorm:{company}"}]})
    reader.read(150)
    clock.now += 30
    eventually(lambda: ruled(x) == set(companies[150:]))
    assert x.rule_changes < 50 and len(x.connects) == 1


def test_the_stream_goes_on_while_x_takes_no_more_changes(x, start_x, clock):
    reader = start_x(x_daily_budget_usd=0.09)
    reader.state("running")
    x.rule_changes_left = 0
    for text in ("$TSLA one", "$TSLA two", "$TSLA three", "$AAPL still arrives"):
        x.post(text)
    reader.read(4)
    assert "rate limit" in reader.state("running")
    x.rule_changes_left = 100
    clock.now += 60
    eventually(lambda: ruled(x) == {"AAPL"} and not reader.state("running"))
    assert len(x.connects) == 1


def test_a_restart_streams_with_the_rules_that_are_there_if_x_takes_no_changes(x, start_x):
    x.add_rule("$AAPL", "tickerstorm:AAPL")
    x.rule_changes_left = 0
    x.post("$AAPL arrives")
    assert start_x().read(1)[0].text == "$AAPL arrives"


@pytest.mark.parametrize("others", [0, 40])
def test_a_term_that_x_rejects_is_named_and_costs_no_other_term(x, start_x, others):
    x.invalid_term = "$UMI.BR"
    x.post("$AAPL arrives")
    x.post("Umicore arrives")
    reader = start_x(watch=("AAPL", "Umicore", *american(others)))
    reader.read(2)
    assert "$UMI.BR" in reader.state("running") and "The rule is not valid" in reader.state("running")


def test_the_rules_follow_the_stored_watchlist_while_the_stream_is_silent(x, start_x, notebook):
    x.keep_alive_s = None
    reader = start_x(watch=None)
    assert "needs a watchlist" in reader.state("failed")
    watch(notebook, "AAPL")
    reader.state("running")
    watch(notebook, "TSLA", "UMI.BR")
    eventually(lambda: ruled(x) == {"TSLA", "UMI.BR"}, 5)
    assert len(x.connects) == 1
    watch(notebook)
    assert "needs a watchlist" in reader.state("failed") and not x.rules
