-- The latest result of each thing that an item fetched. `request` is a digest, since a URL can hold a secret.
CREATE TABLE fetches (
    item_id TEXT NOT NULL,
    request TEXT NOT NULL,
    generation INTEGER NOT NULL,
    fetched_at TEXT NOT NULL,
    validators TEXT NOT NULL,
    page BLOB NOT NULL,
    PRIMARY KEY (item_id, request)
);

-- HTML and images, packed with zlib. Revisions point here, so a row never changes.
CREATE TABLE bodies (digest TEXT PRIMARY KEY, content BLOB NOT NULL);
