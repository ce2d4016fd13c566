"""Describes what the installed tickerstorm offers. As a script it prints that as JSON, for any release."""

import json
import subprocess
import sys
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

import click
import msgspec

import tickerstorm
from tickerstorm.cli import main


def commands(command=main, name="tickerstorm"):
    """Each command's arguments in order, and its flags with what each accepts."""
    context = click.Context(command)
    arguments = [
        {"required": one.required, "many": one.nargs == -1, "choices": list(getattr(one.type, "choices", ()))}
        for one in command.params
        if isinstance(one, click.Argument)
    ]
    flags = {
        spelling: {
            "required": one.required,
            "many": one.multiple,
            "takes_value": not one.is_flag,
            "choices": list(getattr(one.type, "choices", ())),
        }
        for one in command.params
        if isinstance(one, click.Option)
        for spelling in (*one.opts, *one.secondary_opts)
    }
    found = {name: {"arguments": arguments, "flags": flags}}
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        found |= commands(command.get_command(context, child), f"{name} {child}")
    return found


def settings():
    """Values that each setting accepts: its default, and each of its fixed words."""

    def words(kind):
        return [word for part in get_args(kind) for word in ([part] if isinstance(part, str) else words(part))]

    fields = msgspec.structs.fields(tickerstorm.Settings)
    return {field.name: msgspec.to_builtins([field.default, *words(field.type)]) for field in fields}


def messages():
    """The fields of each message that has a JSON Schema."""
    schemas = sorted(Path(tickerstorm.__file__).with_name("schemas").glob("*.json"))
    return {path.stem: sorted(_fields(json.loads(path.read_bytes()))) for path in schemas}


def _fields(schema):
    parts = {"": schema, **schema.get("$defs", {})}
    return {field for part in parts.values() for field in part.get("properties", ())}


def routes(address):
    """Each route of the API, with its query parameters and whether they are required."""
    paths = json.loads(fetch(f"{address}/openapi.json"))["paths"]
    return {
        f"{method.upper()} {path}": {
            one["name"]: one.get("required", False) for one in operation.get("parameters", ()) if one["in"] == "query"
        }
        for path, methods in paths.items()
        for method, operation in methods.items()
    }


def fetch(address):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address, timeout=60) as response:
        return response.read()


@contextmanager
def serving(store: str) -> Iterator[str]:
    """The address of `tickerstorm serve`."""
    command = [sys.executable, "-m", "tickerstorm", "serve", "--port", "0", "--model", "words", "--store", store]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            yield next(word for line in server.stdout for word in line.split() if "http://" in word).rstrip("./")
        finally:
            server.terminate()


if __name__ == "__main__":
    with serving(sys.argv[1]) as served:
        parts = {"commands": commands(), "settings": settings(), "routes": routes(served)}
    print(json.dumps(parts | {"messages": messages()}))
