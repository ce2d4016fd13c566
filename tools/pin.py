"""Rewrites the two pinned files from pyproject.toml, with uv: `python -m tools.pin [--upgrade]`."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

from tools.install import CHECKOUT, PINS

NOT_ON_WORKERS = {
    "fastapi",
    "fastapi-offline",
    "prometheus-client",
    "rich",
    "uvicorn",
}
"""What only the command line, the web service and the backtest import."""


def worker_requirements() -> list[str]:
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    storm = [line for line in project["optional-dependencies"]["storm"] if name_of(line) != "psutil"]
    return [line for line in project["dependencies"] + storm if name_of(line) not in NOT_ON_WORKERS]


def name_of(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0].lower()


def pin(target: Path, purpose: str, *inputs: str, given: str = "") -> None:
    command = [sys.executable, "-m", "uv", "pip", "compile", *inputs, "--universal", "--python-version", "3.11"]
    command += ["--quiet", "--system-certs"]
    # The fewest versions, so that workers on different Pythons compute the same figures.
    command += ["--fork-strategy", "fewest", "--no-header", "--no-annotate", "--output-file", str(target)]
    subprocess.run([*command, *sys.argv[1:]], input=given, text=True, check=True, cwd=CHECKOUT)
    header = f"# All that {purpose}, for Python 3.11 and later. Rewrite with: python -m tools.pin"
    target.write_text(f"{header}\n{target.read_text()}")


def main() -> None:
    pin(PINS, "a Storm worker needs", "-", given="\n".join(worker_requirements()))
    extras = "--extra=storm", "--extra=prices", "--extra=dev"
    pin(CHECKOUT / "requirements.txt", "the tests need", "pyproject.toml", *extras, f"--constraint={PINS}")


if __name__ == "__main__":
    main()
