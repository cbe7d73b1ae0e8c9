-- The send ledger. A row is written before the last click, as 'open', and becomes 'sent', 'unclear' or 'not_sent'.
CREATE TABLE sends (
    id INTEGER PRIMARY KEY,
    item_id TEXT NOT NULL REFERENCES items (id),
    pipeline TEXT NOT NULL,
    platform TEXT NOT NULL,
    account TEXT NOT NULL,
    action TEXT NOT NULL,
    source TEXT NOT NULL,
    subject TEXT NOT NULL,
    record_digest TEXT NOT NULL,
    state TEXT NOT NULL,
    token TEXT,
    url TEXT,
    sent_at TEXT NOT NULL
);
CREATE INDEX sends_by_subject ON sends (subject);
CREATE INDEX sends_by_record ON sends (record_digest);
CREATE INDEX sends_by_item ON sends (item_id);
CREATE INDEX sends_by_time ON sends (sent_at);

-- Sends a quarter of an hour, so that a day's count costs the same after ten sends and after ten thousand.
-- Every time zone's midnight falls on a quarter.
CREATE TABLE send_counts (
    quarter TEXT NOT NULL,
    platform TEXT NOT NULL,
    account TEXT NOT NULL,
    action TEXT NOT NULL,
    sends INTEGER NOT NULL,
    PRIMARY KEY (quarter, platform, account, action)
) WITHOUT ROWID;

-- The latest text of each post that passed the gate, for the duplicate checks. `seq` never repeats.
CREATE TABLE texts (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    item_id TEXT NOT NULL UNIQUE REFERENCES items (id),
    platform TEXT NOT NULL,
    digest TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX texts_by_digest ON texts (digest);
