import json
import re
import socket
import time

import pytest
import redis

from tests.support import RedisServer, eventually, free_port


@pytest.fixture
def doctor(cli):
    def run(*arguments):
        result = cli("doctor", "--json", "--model", "words", *arguments)
        findings = {found["check"]: f"{found['state']}: {found['detail']}" for found in json.loads(result.stdout)}
        assert result.exit_code == any(finding.startswith("failed") for finding in findings.values())
        return findings

    return run


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """An empty PATH, a config.json, and a way to add programs."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("STREAMPARSE_NIMBUS", raising=False)
    env = {"nimbus": f"127.0.0.1:{free_port()}", "use_virtualenv": False}
    (tmp_path / "config.json").write_text(json.dumps({"envs": {"local": env}}))
    (tmp_path / "bin").mkdir()

    def add(program, script=""):
        (tmp_path / "bin" / program).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin" / program).chmod(0o755)

    return add


def test_a_well_set_redis_passes(doctor, redis_server):
    findings = doctor("--no-storm", "--store", redis_server.url)
    assert {
        "Store",
        "Redis rights",
        "Redis persistence",
        "Redis eviction",
        "Sources",
        "Model and files",
        "Credentials",
    } == set(findings)
    assert all(finding.startswith("ok") for finding in findings.values())


def test_a_redis_that_forgets_or_evicts_is_named_with_the_cure(doctor, tmp_path):
    options = "--appendonly", "no", "--maxmemory", "100mb", "--maxmemory-policy", "allkeys-lru"
    with RedisServer(tmp_path, *options) as server:
        findings = doctor("--no-storm", "--store", server.url)
    assert "appendonly yes" in findings["Redis persistence"].partition("warning")[2]
    assert "noeviction" in findings["Redis eviction"].partition("failed")[2]


def test_a_wrong_password_fails_and_is_not_shown(cli, tmp_path):
    with RedisServer(tmp_path, "--requirepass", "right") as server:
        result = cli("doctor", "--no-storm", "--model", "words", "--store", server.url.replace("//", "//:hunter2@"))
    assert result.exit_code == 1
    assert "TICKERSTORM_REDIS_PASSWORD" in result.output
    assert "hunter2" not in result.output


def test_x_needs_a_token_and_its_file_must_hold_one(doctor, monkeypatch, tmp_path):
    assert "TICKERSTORM_X_TOKEN" in doctor("--no-storm", "--source", "x")["Credentials"]
    monkeypatch.setenv("TICKERSTORM_X_TOKEN_FILE", str(tmp_path / "token"))
    assert "Cannot read" in doctor("--no-storm", "--source", "x")["Credentials"]
    (tmp_path / "token").touch()
    assert "is empty" in doctor("--no-storm", "--source", "x")["Credentials"]
    (tmp_path / "token").write_text("made-up")
    assert doctor("--no-storm", "--source", "x")["Credentials"] == "ok: found x_token"


def test_a_missing_file_fails_the_model_check(doctor, tmp_path):
    assert doctor("--no-storm", "--words", tmp_path / "none.tsv")["Model and files"].startswith("failed")


def test_a_bare_machine_is_told_what_to_install(doctor, machine):
    findings = doctor()
    cures = {
        "Java": "Java 17",
        "lein": "leiningen",
        "Nimbus": "tools.cluster start",
        "streamparse_run": "company_scores.txt",
        "Storm's store": "redis://",
    }
    assert all(cure in findings[check].partition("failed")[2] for check, cure in cures.items())


@pytest.mark.parametrize(("version", "state"), [("1.8.0_392", "failed"), ("11.0.2", "failed"), ("21", "ok")])
def test_java_must_be_17_or_later(doctor, machine, version, state):
    machine("java", f"echo 'openjdk version \"{version}\"' >&2")
    assert doctor()["Java"].startswith(state)


def test_nimbus_is_looked_for_where_sparse_would(doctor, machine, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as nimbus:
        monkeypatch.setenv("STREAMPARSE_NIMBUS", f"127.0.0.1:{nimbus.getsockname()[1]}")
        assert doctor()["Nimbus"].startswith("ok")


def test_a_workers_virtualenv_is_compared_with_the_pinned_file(doctor, machine, tmp_path):
    machine("streamparse_run")
    (tmp_path / "virtualenvs").mkdir()
    pins = "# pins\nredis==8.2.1\nruamel-yaml==1\nnumpy==2\ncolorama==1 ; sys_platform == 'win32'\n"
    (tmp_path / "virtualenvs" / "company_scores.txt").write_text(pins)
    for name, version in ("redis", "5.0"), ("ruamel.yaml", "1"), ("tickerstorm", "0.1"):
        info = tmp_path / "lib" / "python3.11" / "site-packages" / f"{name}-{version}.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    assert "hides the jar's copy; redis is 5.0, not 8.2.1; numpy is missing. " in doctor()["streamparse_run"]


@pytest.mark.parametrize(
    "denied", [("--rename-command", "INFO", ""), ("--user", *["default", "on", "nopass", "~*", "&*", "+@all", "-info"])]
)
def test_a_redis_that_denies_info_passes_with_what_to_check_by_hand(doctor, tmp_path, denied):
    with RedisServer(tmp_path, *denied) as server:
        findings = doctor("--no-storm", "--store", server.url)
    assert not [finding for finding in findings.values() if finding.startswith("failed")]
    assert "noeviction" in findings["Redis settings"].partition("warning")[2]


@pytest.mark.parametrize(
    ("source", "cure"),
    [("news,edgar", "TICKERSTORM_CONTACT"), ("nwes", "news, halts"), ("no_such:Source", "PYTHONPATH")],
)
def test_a_source_that_could_not_start_fails(doctor, source, cure):
    assert cure in doctor("--no-storm", "--source", source)["Sources"].partition("failed")[2]


@pytest.mark.parametrize(("rights", "missing"), [("resetchannels +@all", "PUBLISH"), ("&* +@all -xadd", "XADD")])
def test_a_redis_user_that_lacks_a_right_fails_and_the_right_is_named(doctor, tmp_path, rights, missing):
    with RedisServer(tmp_path, "--user", *f"default on nopass ~* {rights}".split()) as server:
        assert missing in doctor("--no-storm", "--store", server.url)["Redis rights"].partition("failed")[2]


def test_a_cluster_passes(doctor, tmp_path):
    with RedisServer(tmp_path, "--cluster-enabled", "yes", "--cluster-port", str(free_port())) as server:
        with redis.Redis(port=server.port, host="127.0.0.1") as node:
            node.execute_command("CLUSTER ADDSLOTSRANGE", 0, 16383)
            eventually(lambda: node.execute_command("CLUSTER INFO")["cluster_state"] == "ok")
        findings = doctor("--no-storm", "--store", server.url)
    assert "Redis eviction" in findings and all(finding.startswith("ok") for finding in findings.values())


def test_sources_are_tried_only_when_asked_and_each_says_what_came_back(
    cli, news, halts, tickertick, edgar, bluesky, x
):
    news.publish("Sound", at=time.time() - 600)
    news.publish("Old", "frozen", at=time.time() - 90 * 86400)
    news.answers["page"] = b"<html></html>"
    halts.answer = (503, None)
    tickertick.publish("Sound", ["nke"], time.time() - 3 * 3600)
    edgar.file("Apple", 320193, at=time.time() - 300)
    bluesky.refuse_with = 403
    options = "--no-storm", "--json", "--model", "words", "--source", "auto,x", "--watch", "NKE"
    options += "--set", f"feeds={news.environment['TICKERSTORM_FEEDS']}"
    assert cli("doctor", *options).exit_code == 0
    assert not (news.requests or halts.requests or tickertick.requests or edgar.asked or bluesky.connects)

    result = cli("doctor", "--try-sources", *options)
    lines = "\n".join(" ".join(finding.values()) for finding in json.loads(result.stdout))
    for expected in (
        r"news ok feed 1 \S+wire.xml\): 1 item, the newest 1. minutes old",
        r"news warning feed 2 .* seems frozen",
        r"news failed feed 3 .* not RSS or Atom",
        r"halts failed .* status 503",
        r"tickertick ok about NKE, 1 item, the newest 3 hours old",
        r"edgar ok 1 item, the newest . minutes old",
        r"bluesky failed .* status 403",
        r"x ok X takes the token",
    ):
        assert re.search(f"^Source {expected}", lines, re.M), lines
    assert result.exit_code == 1 and not x.connects
    assert [len(news.requests["wire"]), halts.requests, len(tickertick.requests), len(edgar.asked)] == [1] * 4
