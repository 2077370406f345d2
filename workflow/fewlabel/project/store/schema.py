"""The store's tables. A change here takes a new version, and a step in `project/migration.py`."""

FILE = "labels.sqlite"
VERSION = 2
# "FWLB", by which SQLite's header tells this file from other databases.
APPLICATION_ID = 0x46574C42
# The declared type of the columns that the store writes and reads as JSON.
JSON = "JSON_TEXT"

# Rows of these tables are never changed or deleted, and are numbered in the order that they came.
APPEND_ONLY = (
    "imports",
    "records",
    "versions",
    "links",
    "draws",
    "samples",
    "decisions",
    "changes",
    "prompts",
    "suggestions",
    "attachments",
)

_TABLES = f"""
CREATE TABLE settings (name TEXT PRIMARY KEY, value {JSON});

-- A search or a batch of records. `origin` is database, register, other, or previous for the
-- studies of an earlier review. `searched` is a date, and `round` counts a review's updates.
CREATE TABLE sources (
    number INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, file TEXT NOT NULL,
    database TEXT NOT NULL DEFAULT '', origin TEXT NOT NULL DEFAULT 'database',
    searched TEXT NOT NULL DEFAULT '', round INTEGER NOT NULL DEFAULT 0
);
-- Each time that a file was taken in. A returned sheet has no source, and is named by `sheet`.
CREATE TABLE imports (
    number INTEGER PRIMARY KEY, source INTEGER REFERENCES sources, name TEXT NOT NULL,
    sha256 TEXT NOT NULL, time REAL NOT NULL, rows INTEGER NOT NULL, notes {JSON},
    sheet TEXT NOT NULL DEFAULT ''
);
CREATE TABLE records (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE,
    source INTEGER NOT NULL REFERENCES sources, document TEXT
);
-- A record's text and fields. Its last version is the present one.
CREATE TABLE versions (
    number INTEGER PRIMARY KEY, record INTEGER NOT NULL REFERENCES records, text TEXT NOT NULL,
    details {JSON}, fields {JSON}
);
CREATE INDEX versions_of_a_record ON versions (record);
-- Each row of an import: its record, and the id, place and split that the file gave it.
CREATE TABLE sightings (
    import_number INTEGER NOT NULL, position INTEGER NOT NULL,
    record INTEGER NOT NULL REFERENCES records, id TEXT NOT NULL, place TEXT NOT NULL, split TEXT,
    PRIMARY KEY (import_number, position)
) WITHOUT ROWID;
CREATE TABLE links (
    number INTEGER PRIMARY KEY, first INTEGER NOT NULL, second INTEGER NOT NULL,
    kind TEXT NOT NULL, why TEXT NOT NULL, labeller TEXT NOT NULL, time REAL NOT NULL
);

-- `only_if` maps other questions to classes, all by number.
CREATE TABLE questions (
    number INTEGER PRIMARY KEY, name TEXT NOT NULL, kind TEXT NOT NULL,
    multi_label INTEGER NOT NULL, positive INTEGER, only_if {JSON} DEFAULT '{{}}',
    reasons {JSON} DEFAULT '[]', options {JSON} DEFAULT '{{}}', removed INTEGER NOT NULL DEFAULT 0
);
-- A renamed class leaves a merged one under its old name, for files that still use that.
-- Decisions up to the number `reopened` are asked for again, since the class has been split.
CREATE TABLE classes (
    number INTEGER PRIMARY KEY, question INTEGER NOT NULL REFERENCES questions, name TEXT NOT NULL,
    description TEXT NOT NULL DEFAULT '', keywords {JSON} DEFAULT '[]', parent INTEGER,
    merged_into INTEGER, removed INTEGER NOT NULL DEFAULT 0, reopened INTEGER NOT NULL DEFAULT 0,
    position INTEGER NOT NULL DEFAULT 0
);
-- `kind` is person or model. A person has the role owner or reviewer once they are on the team.
CREATE TABLE labellers (
    name TEXT PRIMARY KEY, kind TEXT NOT NULL, role TEXT, token_hash TEXT UNIQUE,
    revoked INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE draws (
    number INTEGER PRIMARY KEY, question INTEGER NOT NULL, moment INTEGER NOT NULL,
    pool INTEGER NOT NULL, labeller TEXT NOT NULL, UNIQUE (question, moment, pool, labeller)
);
-- How each record was last offered to each labeller, for the decision to come.
CREATE TABLE offers (
    question INTEGER NOT NULL, record INTEGER NOT NULL, labeller TEXT NOT NULL,
    chosen TEXT NOT NULL, draw INTEGER, position INTEGER, PRIMARY KEY (question, record, labeller)
) WITHOUT ROWID;
CREATE TABLE samples (
    number INTEGER PRIMARY KEY, question INTEGER NOT NULL, kind TEXT NOT NULL,
    moment INTEGER NOT NULL, pool INTEGER NOT NULL, drawn_from INTEGER NOT NULL, members {JSON}
);
CREATE TABLE decisions (
    number INTEGER PRIMARY KEY, question INTEGER NOT NULL,
    record INTEGER NOT NULL REFERENCES records, action TEXT NOT NULL, classes {JSON},
    labeller TEXT NOT NULL, time REAL NOT NULL, note TEXT NOT NULL, reason TEXT NOT NULL,
    origin TEXT NOT NULL, sheet TEXT NOT NULL, chosen TEXT NOT NULL, draw INTEGER,
    position INTEGER, copies {JSON}, replaces INTEGER, undoes INTEGER, request TEXT
);
CREATE TABLE changes (
    number INTEGER PRIMARY KEY, moment INTEGER NOT NULL, labeller TEXT NOT NULL,
    time REAL NOT NULL, description TEXT NOT NULL
);

-- A model's answers are never decisions. `classes` is null where it gave no usable answer.
CREATE TABLE prompts (
    number INTEGER PRIMARY KEY, question INTEGER NOT NULL, labeller TEXT NOT NULL,
    text TEXT NOT NULL, examples {JSON}, details {JSON}, time REAL NOT NULL
);
CREATE TABLE suggestions (
    number INTEGER PRIMARY KEY, prompt INTEGER NOT NULL REFERENCES prompts,
    record INTEGER NOT NULL REFERENCES records, classes {JSON}, details {JSON}, time REAL NOT NULL
);
-- A file in `attachments/`, named by its checksum. Its last row says which record it belongs to.
CREATE TABLE attachments (
    number INTEGER PRIMARY KEY, sha256 TEXT NOT NULL, name TEXT NOT NULL, record INTEGER,
    details {JSON}, labeller TEXT NOT NULL, time REAL NOT NULL
);
"""

_TRIGGERS = "".join(
    f"CREATE TRIGGER no_{verb}_of_{table} BEFORE {verb} ON {table} "
    f"BEGIN SELECT RAISE(ABORT, '{table} are only ever appended'); END;"
    for verb in ("update", "delete")
    for table in (*APPEND_ONLY, "sightings")
)

SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
{_TABLES}{_TRIGGERS}
"""
