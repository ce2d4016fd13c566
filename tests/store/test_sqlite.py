import sqlite3
from contextlib import closing

from stand_ins.market import post
from tickerstorm.store.sqlite_file import SqliteFile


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


def write_megabytes(file, count):
    for _ in range(count):
        with file.transaction(write=True) as db:
            db.execute("INSERT OR REPLACE INTO notes VALUES ('book', 'name', hex(randomblob(500000)))")


def test_the_log_is_never_copied_into_the_file_while_another_connection_may_write(tmp_path):
    path = tmp_path / "store.db"
    with closing(SqliteFile(path)) as file, closing(sqlite3.connect(path, isolation_level=None)) as other:
        assert file.select("PRAGMA wal_autocheckpoint") == [(0,)]
        write_megabytes(file, 1)
        before = path.stat().st_size
        other.execute("BEGIN IMMEDIATE")
        assert not file.empty_log() and path.stat().st_size == before
        other.rollback()
        assert file.empty_log() and path.stat().st_size > 1_000_000


def test_the_log_stays_short_and_a_reader_only_puts_off_its_emptying(tmp_path):
    path = tmp_path / "store.db"
    with closing(SqliteFile(path)) as file, closing(sqlite3.connect(path, isolation_level=None)) as reader:
        write_megabytes(file, 40)
        assert (tmp_path / "store.db-wal").stat().st_size < 20 << 20
        reader.execute("BEGIN")
        reader.execute("SELECT count(*) FROM notes").fetchall()
        write_megabytes(file, 1)
        assert not file.empty_log()
        reader.rollback()
        assert file.empty_log()
