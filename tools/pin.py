"""Rewrites virtualenvs/company_scores.txt from pyproject.toml, with uv: `python -m tools.pin [--upgrade]`."""

import re
import subprocess
import sys
import tomllib

from tools.install import CHECKOUT, PINS

NOT_ON_WORKERS = {
    "click",
    "exchange-calendars",
    "fastapi",
    "fastapi-offline",
    "matplotlib",
    "pandas",
    "prometheus-client",
    "pyarrow",
    "rich",
    "uvicorn",
}
"""What only the command line, the web service and the backtest import."""

HEADER = "All that a Storm worker needs, for Python 3.11 and later. Rewrite with: python -m tools.pin"


def worker_requirements() -> list[str]:
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    storm = [line for line in project["optional-dependencies"]["storm"] if name_of(line) != "psutil"]
    return [line for line in project["dependencies"] + storm if name_of(line) not in NOT_ON_WORKERS]


def name_of(requirement: str) -> str:
    return re.split(r"[^\w.-]", requirement)[0].lower()


def main() -> None:
    command = ["uv", "pip", "compile", "-", "--universal", "--python-version", "3.11", "--quiet", "--system-certs"]
    # The fewest versions, so that workers on different Pythons compute the same figures.
    command += ["--fork-strategy", "fewest", "--no-header", "--no-annotate", "--output-file", str(PINS), *sys.argv[1:]]
    subprocess.run(command, input="\n".join(worker_requirements()), text=True, check=True)
    PINS.write_text(f"# {HEADER}\n{PINS.read_text()}")


if __name__ == "__main__":
    main()
