"""The library's format on disk."""

APPLICATION_ID = int.from_bytes(b"SIDL")
PAGE_BYTES = 4096

# `secure_delete` wipes a deleted row, but not the stale copies that SQLite leaves in table pages when it
# rebalances them. So whatever is personal either follows a page of padding, which pushes it into overflow
# pages that are never copied, or is in `names`, which is written anew whenever a name goes.
_PADDING = f"padding BLOB NOT NULL DEFAULT (zeroblob({PAGE_BYTES}))"

_FORMAT_1 = (
    "CREATE TABLE state (revision INTEGER NOT NULL)",
    "INSERT INTO state VALUES (0)",
    "CREATE TABLE background (model BLOB NOT NULL)",
    """CREATE TABLE speakers (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        colour INTEGER NOT NULL DEFAULT 0,
        present INTEGER NOT NULL DEFAULT 1)""",
    # No foreign key, so that emptying it frees and wipes whole pages.
    "CREATE TABLE names (speaker_id INTEGER PRIMARY KEY, name TEXT NOT NULL, key TEXT NOT NULL UNIQUE)",
    """CREATE TABLE recordings (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        speaker_id INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE,
        digest BLOB NOT NULL,
        seconds REAL NOT NULL,
        speech_seconds REAL NOT NULL,
        added REAL NOT NULL,
        UNIQUE (speaker_id, digest))""",
    "CREATE INDEX speech_by_speaker ON recordings (speaker_id, speech_seconds)",
    f"""CREATE TABLE audio (
        recording_id INTEGER PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
        {_PADDING},
        label TEXT NOT NULL,
        flac BLOB NOT NULL)""",
    f"""CREATE TABLE models (
        stamp INTEGER PRIMARY KEY AUTOINCREMENT,
        speaker_id INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE,
        key TEXT NOT NULL,
        {_PADDING},
        data BLOB NOT NULL,
        UNIQUE (speaker_id, key))""",
    f"""CREATE TABLE meetings (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        started REAL NOT NULL,
        {_PADDING},
        title TEXT NOT NULL)""",
    """CREATE TABLE turns (
        meeting_id INTEGER NOT NULL REFERENCES meetings ON DELETE CASCADE,
        start REAL NOT NULL,
        end REAL NOT NULL,
        speaker_id INTEGER REFERENCES speakers ON DELETE SET NULL,
        stranger INTEGER)""",
    "CREATE INDEX turns_by_meeting ON turns (meeting_id, start)",
    "CREATE INDEX turns_by_speaker ON turns (speaker_id)",
    f"PRAGMA application_id = {APPLICATION_ID}",
)

# The key in `models` of a recording's layout, which says where its speech is.
LAYOUT_KEY = "'layout/' || hex(digest)"

_MEETING = "meeting_id INTEGER NOT NULL REFERENCES meetings ON DELETE CASCADE"

_FORMAT_2 = (
    "ALTER TABLE state ADD COLUMN meetings_revision INTEGER NOT NULL DEFAULT 0",
    # A guest was named in a meeting, and stays without recordings for as long as a turn is theirs.
    "ALTER TABLE speakers ADD COLUMN guest INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE recordings ADD COLUMN meeting_id INTEGER REFERENCES meetings ON DELETE SET NULL",
    """CREATE TABLE merges (
        source_id INTEGER PRIMARY KEY,
        speaker_id INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE)""",
    f"CREATE TABLE groups (id INTEGER PRIMARY KEY AUTOINCREMENT, {_PADDING}, name TEXT NOT NULL)",
    """CREATE TABLE members (
        group_id INTEGER NOT NULL REFERENCES groups ON DELETE CASCADE,
        speaker_id INTEGER NOT NULL REFERENCES speakers ON DELETE CASCADE,
        PRIMARY KEY (group_id, speaker_id))""",
    "ALTER TABLE meetings ADD COLUMN seconds REAL NOT NULL DEFAULT 0",
    "ALTER TABLE meetings ADD COLUMN keeps_words INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE meetings ADD COLUMN revision INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE turns RENAME TO old_turns",
    f"""CREATE TABLE turns (
        {_MEETING},
        id INTEGER NOT NULL,
        start REAL NOT NULL,
        end REAL NOT NULL,
        speaker_id INTEGER REFERENCES speakers ON DELETE SET NULL,
        stranger INTEGER,
        doubtful INTEGER NOT NULL,
        corrected INTEGER NOT NULL,
        PRIMARY KEY (meeting_id, id)) WITHOUT ROWID""",
    """INSERT INTO turns SELECT meeting_id, rowid, start, end, speaker_id,
        CASE WHEN speaker_id IS NULL THEN stranger END, 0, 0 FROM old_turns""",
    "DROP TABLE old_turns",
    "CREATE INDEX turns_by_speaker ON turns (speaker_id)",
    # Where the user took speech away, so that no later analysis brings it back.
    f"""CREATE TABLE cleared (
        {_MEETING},
        start REAL NOT NULL,
        end REAL NOT NULL,
        PRIMARY KEY (meeting_id, start, end)) WITHOUT ROWID""",
    f"""CREATE TABLE sounds (
        {_MEETING},
        start REAL NOT NULL,
        fingerprint BLOB,
        tracks TEXT NOT NULL,
        {_PADDING},
        path BLOB NOT NULL,
        UNIQUE (meeting_id, start))""",
    f"""CREATE TABLE transcripts (
        {_MEETING},
        part INTEGER NOT NULL,
        {_PADDING},
        folded TEXT NOT NULL,
        words TEXT NOT NULL,
        UNIQUE (meeting_id, part))""",
)

# Each turns the format before it into its own. A new library goes through them all.
MIGRATIONS = (_FORMAT_1, _FORMAT_2)
FORMAT_VERSION = len(MIGRATIONS)
