import json
import os
import shlex
import signal
import subprocess

import pytest
import redis

from stand_ins.market import post
from tests.support import TICKERSTORM, eventually, require
from tests.web.support import GLOOM, beat


class Terminal:
    """A command in a tmux server of its own."""

    def __init__(self, socket, *arguments, width=100, height=24):
        self._tmux = [require("tmux"), "-u", "-f", "/dev/null", "-S", str(socket)]
        command = f"trap : INT; {shlex.join([*TICKERSTORM, *arguments])}; echo exit $?; sleep 100"
        self.tmux("new-session", "-d", "-x", str(width), "-y", str(height), "sh", "-c", command)

    def tmux(self, *arguments):
        # readline exports LINES and COLUMNS behind Python's back, and they would override the window's size.
        environment = {name: value for name, value in os.environ.items() if name not in ("LINES", "COLUMNS")}
        return subprocess.check_output([*self._tmux, *arguments], env=environment, text=True)

    def shows(self, *words):
        return eventually(lambda: (text := self.tmux("capture-pane", "-p")) and all(w in text for w in words) and text)


@pytest.fixture
def terminal(tmp_path):
    opened = []
    yield lambda *arguments, **size: opened.append(Terminal(tmp_path / "tmux", *arguments, **size)) or opened[-1]
    for one in opened:
        one.tmux("kill-server")


def test_the_screen_follows_the_board_through_a_redis_restart(open_market, redis_server, terminal):
    market = open_market(redis_server.url, alerts=GLOOM)
    market.feed([post(1.25, companies=["AAPL", "MSFT"])])
    screen = terminal("watch", "--store", redis_server.url, "--watch", "AAPL,Ford,Umicore")
    assert "MSFT" not in screen.shows("Replay", "+1.25", "thin", "no posts")
    beat(market.store, "reconnecting", detail="No \x1b[2J[bold]route.")
    screen.shows("[2J[bold]route")

    redis_server.stop()
    screen.shows("Cannot use Redis", "+1.25")
    redis_server.start()
    market.feed([post(-2, 30, ["F"]) for _ in range(3)])
    screen.shows("Ford's score is -2.00", "stale")

    redis.Redis.from_url(redis_server.url).flushall()
    assert "+1.25" not in screen.shows("made anew")
    screen.tmux("send-keys", "C-c")
    assert "Traceback" not in screen.shows("exit 0")


def test_the_leading_story_stands_beside_a_mover_and_an_alert(open_market, terminal):
    market = open_market(alerts=GLOOM)
    # One story is too little evidence to make a mover or an alert, however many tell it.
    market.feed([post(0, hour, ["F", "AAPL"]) for hour in (0, 0, 0, 9, 9)])
    market.feed([post(2, 10, ["AAPL"], text="Phones fly off the shelves https://t.example/1") for _ in range(12)])
    market.feed([post(-3, 10, ["F"], text="The brakes\x1b[2J fail") for _ in range(12)])
    screen = terminal("watch", "--store", market.settings.store, height=30)
    movers, alerts = screen.shows("Movers", "Alerts", "“Phones fly off the shelves”").split("Alerts")
    assert "The brakes [2J fail" in movers
    assert "The brakes [2J fail" in alerts


def test_a_small_screen_keeps_the_best_and_the_worst(open_market, terminal):
    market = open_market()
    market.feed([post(n / 10, companies=[f"C{n}"]) for n in range(-20, 21) for _ in range(3)])
    screen = terminal("watch", "--store", market.settings.store, width=60, height=12)
    assert " 0.00" not in screen.shows("+2.00", "-2.00", "more companies")


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_off_a_terminal_it_prints_a_line_for_each_change(open_market, flags):
    market = open_market(alerts=GLOOM)
    market.feed([post(1.25)])
    command = [*TICKERSTORM, "watch", "--store", market.settings.store, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            lines = [process.stdout.readline()]
            market.feed([post(-2, companies=["F"]) for _ in range(3)])
            lines += [process.stdout.readline(), process.stdout.readline()]
        finally:
            process.send_signal(signal.SIGTERM)
        assert (process.wait(30), process.stderr.read()) == (0, "")
    if flags:
        found = [[message["type"], message["company"]] for message in map(json.loads, lines)]
        assert json.loads(lines[2])["leading_story"]["text"].startswith("text ")
    else:
        found = [line.split()[2:4] for line in lines]
        assert "score +1.25" in lines[0]
        assert "“text " in lines[2]
    assert found == [["update", "AAPL"], ["update", "F"], ["alert", "F"]]


def test_a_store_that_is_away_from_the_start_is_an_error(redis_server):
    redis_server.stop()
    done = subprocess.run([*TICKERSTORM, "watch", "--store", redis_server.url], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: Cannot use Redis")
