"""Replaying a file that is older than the rows which a store still has."""

import json


def test_a_file_that_is_lost_fails_the_replay_and_a_second_run_of_a_file_only_warns(cli, store_url):
    def replay(month):
        posts = [{"text": f"$AAPL gains {day}", "created_at": f"2026-{month}-{day}T12:00Z"} for day in range(10, 20)]
        options = "--model", "words", "--set", "max_rows=5", "--store", store_url
        return cli("replay", "-", *options, input="\n".join(map(json.dumps, posts)))

    assert replay("03").exit_code == 0
    again, older = replay("03"), replay("02")
    assert again.exit_code == 0 and "5 posts were left out" in again.stderr and "nothing is lost" in again.stderr
    assert older.exit_code == 1 and "10 posts were left out as too late" in older.stderr
    assert "2026-03-14 12:00 UTC" in older.stderr and "empty store" in older.stderr
