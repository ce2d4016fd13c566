"""Runs the manual's examples, and holds its lists and the shipped schemas to the code."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import redis

from stand_ins.market import post
from tests.support import eventually
from tickerstorm import Settings, Update
from tickerstorm.figures import figures_in
from tickerstorm.records import Bar
from tools import schemas

ROOT = Path(__file__).parent.parent


def blocks(page, *languages):
    text = (ROOT / "docs" / f"{page}.md").read_text(encoding="utf-8")
    return [block for block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.M | re.S) if block[0] in languages]


@pytest.mark.parametrize("page", ["getting-started", "scoring", "signals"])
def test_a_pages_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("TICKERSTORM_SPEED", "0")
    monkeypatch.setenv("TICKERSTORM_PORT", "0")
    for language, code in blocks(page, "sh", "python"):
        command = ["bash", "-eo", "pipefail", "-c", code] if language == "sh" else [sys.executable, "-c", code]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert result.returncode == 0 and result.stdout, result.stderr


@pytest.mark.parametrize("example", range(2))
def test_the_example_subscribers_print_a_score(example, open_market, redis_server, monkeypatch, tmp_path):
    monkeypatch.setenv("TICKERSTORM_STORE", redis_server.url)
    market, printed = open_market(redis_server.url, prior_weight=0), tmp_path / "printed"
    with printed.open("w") as output:
        subscriber = subprocess.Popen([sys.executable, "-c", blocks("redis", "python")[example][1]], stdout=output)
    try:
        eventually(lambda: market.feed([post(1.27)]) and printed.read_text().endswith("\n"))
    finally:
        subscriber.kill()
        subscriber.wait()
    assert printed.read_text().startswith("AAPL 1.27\n")


@pytest.mark.parametrize("page", ["settings", "signals"])
def test_the_example_settings_load(page, tmp_path):
    ((_, toml),) = blocks(page, "toml")
    (tmp_path / "example.toml").write_text(toml)
    assert Settings.load(tmp_path / "example.toml") != Settings()


def test_every_figure_is_in_the_manual_and_in_the_records_that_its_table_names():
    page = (ROOT / "docs" / "signals.md").read_text(encoding="utf-8")
    assert [figure.name for figure in figures_in("update") if f"`{figure.name}`" not in page] == []
    for place, record in (("update", Update), ("bar", Bar)):
        assert {figure.name for figure in figures_in(place)} <= set(record.__struct_fields__)


def test_every_setting_is_in_the_manual():
    page = (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
    assert [name for name in Settings.__struct_fields__ if f"`{name}`" not in page] == []


def test_every_link_in_the_manual_leads_somewhere():
    broken = []
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            linked = page.parent / target if target else page
            titles = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.M) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            if not linked.exists() or (anchor and anchor not in anchors):
                broken.append((page.name, target, anchor))
    assert broken == []


def test_the_shipped_schemas_are_current_and_real_output_meets_them(cli, redis_server):
    client = redis.Redis.from_url(redis_server.url)
    with client.pubsub() as listener:
        listener.subscribe("tickerstorm:heartbeat")
        eventually(listener.get_message)
        cli("demo", "--speed", 0, "--no-serve", "--model", "words", "--store", redis_server.url)
        sent = {"heartbeat": [eventually(listener.get_message)["data"]]}
    for name in ("update", "alert", "event"):
        sent[name] = [fields[b"data"] for _, fields in client.xrange(f"tickerstorm:{name}s", count=100)]
    sent["update"] += [code for _, code in blocks("redis", "json")]
    sent["scored-post"] = cli("score", "-", "--model", "words", input='{"text": "$KO soars"}').stdout.splitlines()
    for name, record in schemas.MESSAGES.items():
        shipped = json.loads((schemas.FOLDER / f"{name}.json").read_text())
        assert shipped == json.loads(json.dumps(schemas.schema(record))), "run python -m tools.schemas"
        assert sent[name]
        validator = jsonschema.Draft202012Validator(shipped)
        for message in sent[name]:
            validator.validate(json.loads(message))
