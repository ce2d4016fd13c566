"""Commands for developers and operators, run from a checkout as `python -m tools.NAME`."""
