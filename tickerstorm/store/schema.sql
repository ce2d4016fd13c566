CREATE TABLE IF NOT EXISTS header (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS hours (hour INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS claims (
    id TEXT PRIMARY KEY, time_ms INTEGER NOT NULL, version TEXT NOT NULL, claim BLOB NOT NULL
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS claims_by_time ON claims (time_ms);
-- A deleted text stays for a while with no value, so that a late copy cannot bring it back.
CREATE TABLE IF NOT EXISTS post_texts (
    id TEXT NOT NULL UNIQUE, time_ms INTEGER NOT NULL, expires REAL NOT NULL, value TEXT
);
CREATE INDEX IF NOT EXISTS post_texts_by_expiry ON post_texts (expires) WHERE expires < 9e999;
CREATE TABLE IF NOT EXISTS heads (company TEXT PRIMARY KEY, head BLOB NOT NULL, latest BLOB);
CREATE TABLE IF NOT EXISTS series (
    series TEXT, company TEXT, key BLOB, value BLOB NOT NULL, PRIMARY KEY (series, company, key)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS journal (
    shard INTEGER, position INTEGER, entry BLOB NOT NULL, PRIMARY KEY (shard, position)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS fences (shard INTEGER PRIMARY KEY, fence BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS messages (stream TEXT, n INTEGER, data BLOB NOT NULL, PRIMARY KEY (stream, n)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS counters (book TEXT, name TEXT, n INTEGER NOT NULL, PRIMARY KEY (book, name)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS used_tokens (n INTEGER PRIMARY KEY, token TEXT NOT NULL UNIQUE, used REAL NOT NULL);
CREATE TABLE IF NOT EXISTS notes (book TEXT, name TEXT, value TEXT NOT NULL, PRIMARY KEY (book, name)) WITHOUT ROWID;
