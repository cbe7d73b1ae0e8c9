CREATE TABLE items (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    playbook TEXT NOT NULL,
    pipeline TEXT NOT NULL,
    platform TEXT,
    key TEXT NOT NULL,
    parent TEXT REFERENCES items (id),
    status TEXT NOT NULL,
    step TEXT,
    finished INTEGER NOT NULL,
    reason TEXT,
    cause TEXT,
    waits_for TEXT,
    due_at TEXT,
    revision INTEGER NOT NULL,
    approved_revision INTEGER,
    live_revision INTEGER,
    generation INTEGER NOT NULL,
    touched INTEGER NOT NULL,
    headline TEXT NOT NULL,
    source_digest TEXT NOT NULL,
    missing_since TEXT,
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    version INTEGER NOT NULL,
    notes TEXT NOT NULL
);
CREATE INDEX items_by_key ON items (playbook, pipeline, key);
CREATE INDEX items_by_state ON items (playbook, pipeline, finished, status, platform, waits_for);
CREATE INDEX items_due ON items (playbook, pipeline, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX items_waiting ON items (waits_for, platform) WHERE waits_for IS NOT NULL;
CREATE INDEX items_dated ON items (json_extract(notes, '$.missed_at')) WHERE json_extract(notes, '$.missed_at') IS NOT NULL;
CREATE INDEX items_held ON items (playbook) WHERE json_extract(notes, '$.held') IS NOT NULL;

-- A record's values lie apart from its item, so that a change of status does not write them again.
CREATE TABLE records (item_id TEXT PRIMARY KEY REFERENCES items (id), content TEXT NOT NULL);

-- A revision holds what changed. An item's data is its revisions laid over one another.
CREATE TABLE revisions (
    item_id TEXT NOT NULL REFERENCES items (id),
    number INTEGER NOT NULL,
    author TEXT NOT NULL,
    created_at TEXT NOT NULL,
    changes TEXT NOT NULL,
    PRIMARY KEY (item_id, number)
);

CREATE TABLE events (
    log_id INTEGER PRIMARY KEY,
    timestamp TEXT NOT NULL,
    level TEXT NOT NULL,
    event TEXT NOT NULL,
    item_id TEXT,
    platform TEXT,
    status_before TEXT,
    status_after TEXT,
    details TEXT NOT NULL
);
CREATE INDEX events_by_item ON events (item_id) WHERE item_id IS NOT NULL;

CREATE TABLE memos (
    topic TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (topic, key)
) WITHOUT ROWID;

-- Each queue file as the engine last wrote or read it. `version` is that of the item which it shows,
-- and `mark` its size and times, which tell without reading whether it may have changed.
CREATE TABLE queue_files (
    item_id TEXT PRIMARY KEY REFERENCES items (id),
    playbook TEXT NOT NULL,
    folder TEXT,
    digest TEXT NOT NULL,
    mark TEXT,
    version INTEGER NOT NULL,
    problem TEXT,
    seen_at TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX queue_files_by_folder ON queue_files (playbook, folder);
