-- Format 1 of the store.

CREATE TABLE subjects (
  number INTEGER PRIMARY KEY,
  -- The SHA-256 of its name, which is often personal itself.
  digest BLOB NOT NULL UNIQUE,
  -- The digest of the pack that worked out the keys of its items.
  keyed_by TEXT NOT NULL
);

-- Rows are only appended, and are erased by writing zeros over them. SQLite then never moves one
-- between pages, which could leave a copy behind.
CREATE TABLE summaries (
  number INTEGER PRIMARY KEY,
  summary TEXT NOT NULL
);

CREATE TABLE items (
  -- That of its summary.
  number INTEGER PRIMARY KEY,
  subject INTEGER NOT NULL,
  id TEXT NOT NULL,
  kind TEXT NOT NULL,
  status TEXT NOT NULL,
  confidence TEXT NOT NULL,
  speaker TEXT NOT NULL,
  rule TEXT,
  reason TEXT NOT NULL,
  conversation TEXT NOT NULL,
  -- A JSON list of `CONVERSATION/TURN`.
  sources TEXT NOT NULL,
  replaced_by TEXT,
  -- In seconds since 1970.
  expires_at INTEGER,
  -- Its rows in `keys`, at eight bytes each.
  keys BLOB NOT NULL,
  UNIQUE (subject, id)
);
CREATE INDEX items_by_successor ON items (subject, replaced_by) WHERE replaced_by IS NOT NULL;
CREATE INDEX items_by_expiry ON items (expires_at) WHERE expires_at IS NOT NULL;

-- Hashes of each item's words and attributes.
CREATE TABLE keys (
  subject INTEGER NOT NULL,
  key INTEGER NOT NULL,
  item INTEGER NOT NULL,
  PRIMARY KEY (subject, key, item)
) WITHOUT ROWID;

-- A hash of each turn that was applied, with all that came before it in its conversation.
CREATE TABLE turns (
  subject INTEGER NOT NULL,
  mark INTEGER NOT NULL,
  PRIMARY KEY (subject, mark)
) WITHOUT ROWID;
