-- Records that people added in the web admin or through the API.
CREATE TABLE inbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    box TEXT NOT NULL,
    key TEXT NOT NULL,
    content TEXT NOT NULL,
    UNIQUE (box, key)
);
