-- The items whose entry in `item_words` is out of date, each with its new text if that has changed.
-- The search index is much quicker when it gets many items in one statement.
CREATE TABLE unindexed_items (seq INTEGER PRIMARY KEY, text TEXT);

DROP TRIGGER item_named;
CREATE TRIGGER item_named AFTER INSERT ON items BEGIN
    INSERT INTO unindexed_items (seq) VALUES (new.seq);
END;

DROP TRIGGER item_renamed;
CREATE TRIGGER item_renamed AFTER UPDATE OF headline ON items BEGIN
    INSERT INTO unindexed_items (seq) VALUES (new.seq) ON CONFLICT DO NOTHING;
END;

-- A profile's words are those of its values, which its text only repeats.
DROP TRIGGER item_worded;
CREATE TRIGGER item_worded AFTER INSERT ON revisions WHEN json_type(new.changes, '$.text') IS NOT NULL BEGIN
    INSERT INTO unindexed_items
    SELECT seq, ifnull(substr(json_extract(new.changes, '$.text'), 1, 3000), '') FROM items
    WHERE id = new.item_id AND json_type(state, '$.caption') IS NULL
    ON CONFLICT DO UPDATE SET text = excluded.text;
END;
