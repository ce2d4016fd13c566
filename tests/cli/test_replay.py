import json
import random
import signal
import subprocess

import pytest

from tests.support import TICKERSTORM, eventually


def figures(output):
    return [{name: value for name, value in u.items() if name not in ("seq", "epoch")} for u in json.loads(output)]


def test_a_file_twice_shuffled_or_on_two_cores_gives_the_same_board(cli, posts, recording, store_url, monkeypatch):
    path = recording(posts)
    board = figures(cli("replay", path, "--json").stdout)
    assert sum(update["mentions"] for update in board) == len(posts)
    shuffled = recording(random.Random(1).sample(posts, len(posts)), "shuffled.jsonl")
    for arguments in ([shuffled, "--set", "batch_size=97"], [path]):
        assert figures(cli("replay", *arguments, "--json", "--store", store_url).stdout) == board
    assert figures(cli("board", "--json", "--store", store_url).stdout) == board
    monkeypatch.setattr("tickerstorm.pipeline.workers.WORTH_A_POOL_S", 0)
    assert figures(cli("replay", path, "--json", "--jobs", 2, "--set", "batch_size=100").stdout) == board


def test_posts_with_no_id_or_date_count_once_however_often_they_are_replayed(cli, store_url):
    for _ in range(2):
        result = cli("replay", "-", "--json", "--store", store_url, input='{"text": "$AAPL looks great"}\n')
        assert [(update["mentions"], update["seq"]) for update in json.loads(result.stdout)] == [(1, 1)]


def test_every_line_is_accounted_for(cli):
    german = "Die Aktie von $AAPL ist heute wieder deutlich gefallen, sagen die Händler"
    lines = [json.dumps({"text": text}) for text in ("$AAPL soars", "$AAPL soars", "nice weather", german)]
    result = cli("replay", "-", input="\n".join([*lines[:2], '{"text": "cut o', *lines[2:]]))
    assert result.exit_code == 0 and "Apple" in result.stdout and "line 3" in result.stderr
    assert "Read 5 posts: 1 scored, 3 dropped" in result.stderr
    assert all(fate in result.stderr for fate in ("1 duplicate", "1 no-company", "1 language", "1 malformed"))


def test_a_watchlist_says_what_it_resolved_to_and_lists_a_company_with_no_posts(cli, posts, recording):
    result = cli("replay", recording(posts[:50]), "--watch", "aapl,Umicore")
    assert "UMI.BR" in result.stderr and "MSFT" not in result.stdout
    assert [line.split()[0] for line in result.stdout.splitlines() if "no posts yet" in line] == ["UMI.BR"]


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["nowhere.jsonl"], "nowhere.jsonl"),
        (["-", "--model", "oracle"], "context"),
        (["-", "--store", "postgres://localhost"], "sqlite:///"),
        (["-", "--set", "half_life=5"], "half_life_s"),
        (["-", "--set", "half_life_s=soon"], "half_life_s"),
        (["-", "--set", "x_token=hunter2"], "secret"),
        (["-", "--languages", "english"], "two-letter"),
        (["-", "--config", "nowhere.toml"], "nowhere.toml"),
        (["-", "--words", "nowhere.tsv"], "nowhere.tsv"),
    ],
)
def test_a_mistake_gives_one_sentence_and_a_failing_exit(cli, arguments, named):
    result = cli("replay", *arguments, input='{"text": "$AAPL"}')
    assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
    assert named in result.stderr and "hunter2" not in result.stderr


def test_a_flag_wins_over_a_variable_which_wins_over_the_file(cli, tmp_path, monkeypatch):
    config = tmp_path / "settings.toml"
    config.write_text("sentiment_weight = 1\nretweet_weight = 5\nfollower_weight = 7\n")
    monkeypatch.setenv("TICKERSTORM_RETWEET_WEIGHT", "6")
    monkeypatch.setenv("TICKERSTORM_FOLLOWER_WEIGHT", "8")
    shown = cli("explain", "$AAPL soars", "--config", config, "--set", "follower_weight=9").stdout
    assert all(part in shown for part in ("1 × sentiment", "6 × retweet", "9 × follower"))


def started(cli, path, store_url):
    """A slow replay in a process of its own, once it has committed something."""
    command = [*TICKERSTORM, "replay", path, "--json", "--store", store_url, "--speed", "100000"]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    eventually(lambda: json.loads(cli("board", "--json", "--store", store_url).stdout))
    return process


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_replay_ends_cleanly_and_a_rerun_completes_the_board(cli, posts, recording, store_url, ending):
    path = recording(posts)
    process = started(cli, path, store_url)
    process.send_signal(ending)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == (130 if ending == signal.SIGINT else -ending)
    whole = figures(cli("replay", path, "--json").stdout)
    assert figures(cli("replay", path, "--json", "--store", store_url).stdout) == whole


def test_a_replay_waits_for_redis_to_come_back(cli, posts, recording, redis_server):
    path = recording(posts)
    process = started(cli, path, redis_server.url)
    redis_server.stop()
    assert "Waiting" in process.stderr.readline()
    redis_server.start()
    assert figures(process.communicate()[0]) == figures(cli("replay", path, "--json").stdout)


@pytest.mark.parametrize("command", ["score", "replay"])
def test_a_closed_pipe_ends_quietly(posts, recording, command):
    process = subprocess.Popen(
        [*TICKERSTORM, command, recording(posts)], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdout.close()
    errors = process.stderr.read()
    process.wait()
    assert b"Traceback" not in errors and b"Broken" not in errors


@pytest.mark.slow
@pytest.mark.timeout(300)
def test_all_of_the_market_recording_is_accounted_for(cli, public_data):
    result = cli("replay", public_data / "market" / "tweets.jsonl.gz", "--json")
    assert "Read 74,849 posts" in result.stderr and " 0 malformed." in result.stderr
    assert max(json.loads(result.stdout), key=lambda update: update["mentions"])["company"] == "AAPL"
