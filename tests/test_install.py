"""The package as users get it: outside the checkout, from a wheel and from a git URL."""

import ast
import gzip
import json
import os
import subprocess
import sys
import tomllib
import zipfile
from functools import partial
from importlib.metadata import packages_distributions
from itertools import islice
from pathlib import Path

import pytest

from tests.skips import NO_PUBLIC_DATA, SLOW, closing_line
from tests.support import TICKERSTORM
from tools.pin import name_of

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory):
    """Runs the installed command, outside the checkout."""
    origin, tmp_path = request.param, tmp_path_factory.mktemp("installed")
    if origin == "git" and not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    pip, offline = [sys.executable, "-m", "pip", "--quiet"], ["--no-deps", "--no-build-isolation"]
    package = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        run(*pip, "wheel", *offline, "--wheel-dir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
        tops = {name.split("/")[0] for name in zipfile.ZipFile(package).namelist()}
        assert {top for top in tops if not top.endswith(".dist-info")} == {"tickerstorm"}
    site = tmp_path / "site"
    run(*pip, "install", *offline, "--no-compile", "--target", site, package)

    # The dependencies are this environment's. The package must be the installed one, which comes first on the path.
    def outside(*command, **options):
        return run(*command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, **options)

    assert outside(sys.executable, "-c", "import tickerstorm; print(tickerstorm.__file__)").startswith(str(site))
    return partial(outside, site / "bin" / "tickerstorm")


@pytest.mark.slow
def test_an_installed_copy_plays_the_demo_and_replays_a_file(installed):
    board = json.loads(installed("demo", "--speed", "0", "--port", "0", "--json", "--model", "words"))
    assert {update["mode"] for update in board} == {"demo"}
    assert "Microsoft" in installed("replay", "-", input='{"text": "$MSFT beats estimates"}')


@pytest.mark.slow
def test_an_installed_copy_replays_real_news_as_the_checkout_does(installed, public_data, cli, tmp_path):
    with gzip.open(public_data / "news" / "feeds.jsonl.gz") as items:
        (news := tmp_path / "news.jsonl").write_bytes(b"".join(islice(items, 200)))

    def figures(board):
        return {update["company"]: (update["mentions"], update["score"]) for update in json.loads(board)}

    theirs = figures(installed("replay", news, "--json"))
    assert len(theirs) > 30 and theirs == figures(cli("replay", news, "--json").stdout)


def test_the_package_imports_none_of_the_tools_that_only_the_tests_have():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    for_tests = set(map(name_of, extras["dev"])) - set(map(name_of, extras["mcp"]))
    modules = {
        module
        for module, owners in packages_distributions().items()
        if any(owner.lower().replace("_", "-") in for_tests for owner in owners)
    }
    assert {"pandas", "pyarrow", "httpx"} <= modules
    for path in (ROOT / "tickerstorm").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            assert not modules & {name.partition(".")[0] for name in names}, path


def test_a_pipe_carries_utf8_whatever_the_systems_code_page():
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    text = "$TSLA soars 🚀 in Łódź"
    assert "Łódź" in run(*TICKERSTORM, "explain", "-", "--model", "words", input=text, env=windows, encoding="utf-8")


def test_a_run_ends_by_saying_what_it_skipped_and_how_to_run_that():
    assert closing_line(["Skipped: lein is not installed"] * 2 + [f"Skipped: {NO_PUBLIC_DATA}", SLOW]) == (
        "Skipped 4 (2 for lack of lein, 1 for lack of the public data, 1 marked slow). "
        "To run those too, on Debian: PUBLIC_DATA_DIR=path/to/data .ci/run"
    )
