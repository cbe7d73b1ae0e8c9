-- What keeps counts, lists and search as quick with 100,000 items as with ten. Triggers keep all of it current.

-- How many items stand at each place. '' stands for NULL, which a primary key cannot hold.
CREATE TABLE item_counts (
    playbook TEXT NOT NULL,
    pipeline TEXT NOT NULL,
    platform TEXT NOT NULL,
    status TEXT NOT NULL,
    step TEXT NOT NULL,
    waits_for TEXT NOT NULL,
    items INTEGER NOT NULL,
    PRIMARY KEY (playbook, pipeline, platform, status, step, waits_for)
) WITHOUT ROWID;

INSERT INTO item_counts
SELECT playbook, pipeline, ifnull(platform, ''), status, ifnull(step, ''), ifnull(waits_for, ''), count(*)
FROM items GROUP BY 1, 2, 3, 4, 5, 6;

CREATE TRIGGER item_counted AFTER INSERT ON items BEGIN
    INSERT INTO item_counts VALUES (
        new.playbook, new.pipeline, ifnull(new.platform, ''), new.status, ifnull(new.step, ''), ifnull(new.waits_for, ''), 1
    ) ON CONFLICT DO UPDATE SET items = items + 1;
END;

CREATE TRIGGER item_recounted AFTER UPDATE OF playbook, pipeline, platform, status, step, waits_for ON items BEGIN
    INSERT INTO item_counts VALUES
    (old.playbook, old.pipeline, ifnull(old.platform, ''), old.status, ifnull(old.step, ''), ifnull(old.waits_for, ''), -1),
    (new.playbook, new.pipeline, ifnull(new.platform, ''), new.status, ifnull(new.step, ''), ifnull(new.waits_for, ''), 1)
    ON CONFLICT DO UPDATE SET items = items + excluded.items;
END;

-- A filtered list is read from this alone, in its order.
CREATE INDEX items_listed ON items (playbook, seq, pipeline, platform, status, step, waits_for);
CREATE INDEX items_live ON items (playbook, pipeline) WHERE live_revision IS NOT NULL;
CREATE INDEX items_timed
ON items (playbook, ifnull(json_extract(notes, '$.published_at'), json_extract(notes, '$.scheduled_at')))
WHERE ifnull(json_extract(notes, '$.published_at'), json_extract(notes, '$.scheduled_at')) IS NOT NULL;

-- Each item's key, headline and the start of its text, by its `seq`.
CREATE VIRTUAL TABLE item_words USING fts5 (
    name, text, tokenize = 'unicode61 remove_diacritics 2', detail = none, columnsize = 0
);

INSERT INTO item_words (rowid, name) SELECT seq, key || ' ' || headline FROM items;

CREATE TRIGGER item_named AFTER INSERT ON items BEGIN
    INSERT INTO item_words (rowid, name) VALUES (new.seq, new.key || ' ' || new.headline);
END;

CREATE TRIGGER item_renamed AFTER UPDATE OF headline ON items BEGIN
    UPDATE item_words SET name = new.key || ' ' || new.headline WHERE rowid = new.seq;
END;

CREATE TRIGGER item_worded AFTER INSERT ON revisions WHEN json_type(new.changes, '$.text') IS NOT NULL BEGIN
    UPDATE item_words SET text = substr(json_extract(new.changes, '$.text'), 1, 3000)
    WHERE rowid = (SELECT seq FROM items WHERE id = new.item_id);
END;

-- Model use a quarter of an hour, counted from 1970. Every time zone's midnight falls on a quarter.
CREATE TABLE call_counts (
    playbook TEXT NOT NULL,
    quarter INTEGER NOT NULL,
    calls INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost REAL,
    PRIMARY KEY (playbook, quarter)
) WITHOUT ROWID;

INSERT INTO call_counts
SELECT playbook, strftime('%s', at) / 900, count(*), sum(input_tokens), sum(output_tokens), sum(cost)
FROM calls GROUP BY 1, 2;

CREATE TRIGGER call_counted AFTER INSERT ON calls BEGIN
    INSERT INTO call_counts
    VALUES (new.playbook, strftime('%s', new.at) / 900, 1, new.input_tokens, new.output_tokens, new.cost)
    ON CONFLICT DO UPDATE SET
        calls = calls + 1,
        input_tokens = input_tokens + excluded.input_tokens,
        output_tokens = output_tokens + excluded.output_tokens,
        cost = coalesce(cost + excluded.cost, cost, excluded.cost);
END;
