"""Lets `python -m tickerstorm` stand for the command."""

from tickerstorm.cli import main

if __name__ == "__main__":
    main(prog_name="tickerstorm")
