-- Who may use the web admin and the API. `password` is a scrypt hash, and NULL until one is set.
CREATE TABLE users (
    name TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    password TEXT,
    created_at TEXT NOT NULL
) WITHOUT ROWID;

-- Sessions, login links, invitations and API tokens. Each is a random secret, of which only the digest is kept.
CREATE TABLE passes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    user TEXT NOT NULL REFERENCES users (name) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    label TEXT,
    created_at TEXT NOT NULL,
    expires_at TEXT
);
