import re
from typing import get_args

import pytest
import yaml

from stormkit.plan import JAR, Plan
from stormkit.submit import make_plan, without_password
from tickerstorm.errors import TickerstormError
from tickerstorm.settings import Secret, Settings
from tickerstorm.state.keys import SHARDS
from tools.pin import PINS, name_of, worker_requirements


@pytest.fixture
def plan(tmp_path):
    usual = {"store": "redis://redis.invalid", "model": "words", "source": "demo"}
    return lambda **settings: make_plan(Settings.load(**usual | settings), tmp_path / "carried")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"store": None}, "must be Redis"),
        ({"store": "sqlite:///scores.db"}, "must be Redis"),
        ({"parallelism": "sentimnet=2"}, "any of tickers, language, relevance"),
        ({"parallelism": "sentiment=0"}, "1 to 1000 tasks"),
        ({"parallelism": "fused=2"}, "if fuse_bolts is set"),
        ({"parallelism": "source=2"}, "one task for each source"),
        ({"source": "twitter"}, "one or more of .*news"),
        ({"source": "news,-"}, "standard input"),
        ({"source": "news,edgar"}, "TICKERSTORM_CONTACT"),
        ({"source": "no_such:Source"}, "on every worker"),
        ({"source": "news", "feeds": "https://wire.example/rss?key=hunter2"}, "seems to hold a secret"),
        ({"words_file": "none.tsv"}, "none.tsv"),
        ({"watch": "NOSUCHCOMPANY"}, "NOSUCHCOMPANY"),
    ],
)
def test_what_would_fail_on_a_worker_is_refused_at_submit(plan, settings, message):
    with pytest.raises(TickerstormError, match=message):
        plan(**settings)


def test_publish_gets_no_more_tasks_than_there_are_shards_and_the_submit_says_so(plan, capsys):
    assert plan(parallelism="publish=40").tasks["publish"] == SHARDS
    assert f"publish gets {SHARDS} tasks, not 40" in capsys.readouterr().err


def test_the_fused_bolt_gets_as_many_tasks_as_the_widest_of_its_steps(plan):
    assert plan(parallelism="sentiment=4,topics=2,publish=3", fuse_bolts=True).tasks == {"fused": 4, "publish": 3}


@pytest.mark.parametrize(
    ("url", "clean"),
    [
        ("redis://:secret@host:6379/1", "redis://host:6379/1"),
        ("rediss://me:se@cr:et@host?ssl_ca_certs=/ca.pem", "rediss://me@host?ssl_ca_certs=/ca.pem"),
        ("redis://host?password=secret&db=2&ssl_password=secret", "redis://host?db=2"),
        ("redis://me:secret@a:1,b:2/0", "redis://me@a:1,b:2/0"),
        ("redis://:secret@a:1,redis://:secret@b:2", "redis://a:1,redis://b:2"),
        ("unix://:secret@/run/redis.sock", "unix:///run/redis.sock"),
        ("unix:///run/redis@1.sock?client_name=a@b", "unix:///run/redis@1.sock?client_name=a@b"),
    ],
)
def test_a_password_is_taken_out_of_the_address(url, clean):
    assert without_password(url) == clean


def test_no_secret_is_in_the_configuration(plan, monkeypatch, capsys):
    for name in get_args(Secret):
        monkeypatch.setenv(f"TICKERSTORM_{name.upper()}", "hunter2")
    addresses = {f"{name}_url": "https://me:hunter2@proxy.invalid" for name in ("halts", "tickertick", "edgar")}
    assert "hunter2" not in str(plan(store="redis://:hunter2@redis.invalid", **addresses).to_conf())
    warning = capsys.readouterr().err
    assert "TICKERSTORM_REDIS_PASSWORD" in warning
    assert "hunter2" not in warning


def test_a_workers_own_secret_wins_over_a_file_that_the_submit_named(plan, monkeypatch):
    conf = plan(x_token_file="/run/secrets/x").to_conf()
    assert Plan.from_conf(conf).settings.x_token_file == "/run/secrets/x"
    monkeypatch.setenv("TICKERSTORM_X_TOKEN", "the worker's")
    assert Plan.from_conf(conf).settings.secret("x_token") == "the worker's"


def test_a_named_file_goes_into_the_jar_and_out_again_at_the_next_submit(plan, tmp_path):
    (tmp_path / "mine.txt").write_text("AAPL\n")
    made = plan(watch_file=str(tmp_path / "mine.txt"))
    assert (tmp_path / "carried" / made.settings.watch_file).read_text() == "AAPL\n"
    assert Plan.from_conf(made.to_conf()).settings.watch_file == str(JAR / made.settings.watch_file)
    assert plan(watch=str(tmp_path / "mine.txt")).settings.watch == ("AAPL",)
    assert not (tmp_path / "carried").exists()


def test_a_file_of_feeds_travels_in_the_plan_and_only_if_it_is_used(plan, tmp_path):
    (tmp_path / "feeds.txt").write_text("# Mine\nhttps://wire.example/rss?key=${KEY} Wire\n")
    made = plan(source="News, bluesky", feeds=str(tmp_path / "feeds.txt"))
    assert (made.sources, made.settings.feeds) == (("news", "bluesky"), "https://wire.example/rss?key=${KEY} Wire")
    assert "hunter2" not in str(plan(feeds="https://wire.example/rss?key=hunter2").to_conf())


def test_the_default_sources_each_get_a_task_and_filings_join_them_with_a_contact(plan):
    keyless = {"news", "halts", "tickertick", "bluesky"}
    assert set(plan(source=Settings().source).sources) == keyless
    assert set(plan(source=Settings().source, contact="Me me@example.com").sources) == keyless | {"edgar"}


def test_a_relative_recording_is_found_from_any_working_directory(plan, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a,b.jsonl").touch()
    assert plan(source="a,b.jsonl").sources == (str(tmp_path / "a,b.jsonl"),)


def test_the_pinned_file_has_every_dependency_of_a_worker_and_no_address():
    lines = [line for line in PINS.read_text().splitlines() if not line.startswith("#")]
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+( ; [^/]+)?", line) for line in lines)
    assert set(map(name_of, worker_requirements())) <= set(map(name_of, lines)), "run: python -m tools.pin"


def test_compose_publishes_only_on_loopback_and_checks_every_lasting_service():
    services = yaml.safe_load((JAR / "docker-compose.yml").read_text())["services"]
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert ports
    assert all(port.startswith("127.0.0.1:") for port in ports)
    assert [name for name, service in services.items() if "healthcheck" not in service] == ["submit"]
