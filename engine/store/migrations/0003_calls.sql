-- Every request to a model. One without an error is also the stored answer to its item's question.
CREATE TABLE calls (
    id INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    playbook TEXT NOT NULL,
    item_id TEXT,
    step TEXT,
    generation INTEGER NOT NULL,
    question TEXT NOT NULL,
    endpoint TEXT NOT NULL,
    model TEXT NOT NULL,
    prompt_name TEXT,
    prompt_version TEXT,
    prompt_hash TEXT,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost REAL,
    seconds REAL NOT NULL,
    error TEXT,
    reply TEXT,
    request TEXT NOT NULL
);
CREATE INDEX calls_by_item ON calls (item_id, question);
CREATE INDEX calls_by_endpoint ON calls (endpoint, at, input_tokens, output_tokens);
CREATE INDEX calls_by_playbook ON calls (playbook, at);
