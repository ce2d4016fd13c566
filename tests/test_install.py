"""The package as users get it: outside the checkout, from a wheel and from a git URL."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_plays_the_demo_and_replays_a_file(origin, tmp_path):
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
    run(*pip, "install", *offline, "--target", site, package)

    # The dependencies are this environment's. The package must be the installed one, which comes first on the path.
    outside = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert run(sys.executable, "-c", "import tickerstorm; print(tickerstorm.__file__)", **outside).startswith(str(site))
    command = site / "bin" / "tickerstorm"
    board = json.loads(run(command, "demo", "--speed", "0", "--port", "0", "--json", "--model", "words", **outside))
    assert {update["mode"] for update in board} == {"demo"}
    assert "Microsoft" in run(command, "replay", "-", input='{"text": "$MSFT beats estimates"}', **outside)
