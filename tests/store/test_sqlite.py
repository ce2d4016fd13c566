import sqlite3
from contextlib import closing

from stand_ins.market import post


def test_a_deleted_text_is_in_none_of_the_files(open_market, tmp_path):
    market = open_market(f"sqlite:///{tmp_path / 'kept.db'}")
    regret = post(id="1")
    market.feed([regret.__class__(regret.checksum, '["a post I regret",{}]', regret.entries)])

    def on_disk():
        return any(b"a post I regret" in path.read_bytes() for path in tmp_path.glob("kept.db*"))

    assert on_disk()
    market.feed([], deleted=["1"])
    assert not on_disk()


def test_a_file_that_is_not_a_store_is_left_alone(cli, tmp_path):
    theirs, notes = tmp_path / "theirs.db", tmp_path / "notes.txt"
    with closing(sqlite3.connect(theirs)) as db:
        db.execute("CREATE TABLE trades (id)")
    notes.write_text("not a database\n" * 100)
    for path in (theirs, notes):
        before = path.read_bytes()
        result = cli("board", "--store", f"sqlite:///{path}")
        assert result.exit_code == 1 and str(path) in result.stderr
        assert path.read_bytes() == before


def test_a_missing_folder_is_named(cli, tmp_path):
    result = cli("board", "--store", f"sqlite:///{tmp_path / 'nowhere' / 'store.db'}")
    assert result.exit_code == 1 and "no folder" in result.stderr
