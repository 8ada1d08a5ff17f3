"""The tables of a study file. Each migration is final once released: change the format by adding one."""

APPLICATION_ID = 0x49534F44
"""`ISOD`, in the SQLite header."""

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE holder (who TEXT NOT NULL, since TEXT NOT NULL)",
        "INSERT INTO holder VALUES ('', '')",
        "CREATE TABLE secret (pseudonyms TEXT NOT NULL)",
        "INSERT INTO secret VALUES (hex(randomblob(32)))",
        "CREATE TABLE documents (name TEXT PRIMARY KEY, content TEXT NOT NULL)",
        """CREATE TABLE log (
            id INTEGER PRIMARY KEY, at TEXT NOT NULL, who TEXT NOT NULL, version TEXT NOT NULL,
            kind TEXT NOT NULL, summary TEXT NOT NULL, inputs TEXT NOT NULL)""",
        """CREATE TRIGGER log_is_not_changed BEFORE UPDATE ON log
            BEGIN SELECT RAISE(ABORT, 'The log is append-only'); END""",
        """CREATE TRIGGER log_is_not_cut BEFORE DELETE ON log
            BEGIN SELECT RAISE(ABORT, 'The log is append-only'); END""",
        "CREATE TABLE folders (path TEXT PRIMARY KEY)",
        """CREATE TABLE files (
            path TEXT NOT NULL, member TEXT NOT NULL, size INTEGER NOT NULL, changed_ns INTEGER NOT NULL,
            checksum INTEGER, patient TEXT, problem TEXT, PRIMARY KEY (path, member)) WITHOUT ROWID""",
        "CREATE INDEX files_by_patient ON files (patient, checksum)",
        """CREATE TABLE patients (
            patient TEXT PRIMARY KEY, id TEXT NOT NULL, pending INTEGER NOT NULL, revision INTEGER NOT NULL,
            plans INTEGER NOT NULL DEFAULT 0, choices TEXT, course TEXT,
            findings TEXT NOT NULL DEFAULT '[]')""",
        "CREATE TABLE cases (patient TEXT PRIMARY KEY REFERENCES patients ON DELETE CASCADE, content BLOB)",
        """CREATE TABLE structures (
            id INTEGER PRIMARY KEY, patient TEXT NOT NULL REFERENCES patients ON DELETE CASCADE,
            name TEXT NOT NULL, kind TEXT NOT NULL, volume_cc REAL, mean_gy REAL, centre_x_mm REAL,
            findings TEXT NOT NULL)""",
        "CREATE INDEX structures_by_patient ON structures (patient)",
        "CREATE INDEX structures_by_name ON structures (name)",
        """CREATE TABLE curves (
            structure INTEGER PRIMARY KEY REFERENCES structures ON DELETE CASCADE,
            curve BLOB NOT NULL, upper BLOB)""",
        """CREATE TABLE features (
            structure INTEGER PRIMARY KEY REFERENCES structures ON DELETE CASCADE, content TEXT NOT NULL)""",
        """CREATE TABLE irradiated (
            patient TEXT PRIMARY KEY REFERENCES patients ON DELETE CASCADE,
            curve BLOB NOT NULL, border_gy REAL NOT NULL)""",
        "CREATE TABLE names (local_key TEXT PRIMARY KEY, local TEXT NOT NULL, standard TEXT NOT NULL)",
        """CREATE TABLE outcomes (
            id INTEGER PRIMARY KEY CHECK (id = 1), path TEXT NOT NULL, checksum INTEGER,
            reading TEXT NOT NULL, content BLOB NOT NULL)""",
        """CREATE TABLE models (
            id INTEGER PRIMARY KEY, name TEXT NOT NULL, version INTEGER NOT NULL,
            status TEXT NOT NULL CHECK (status IN ('draft', 'approved', 'retired')),
            digest TEXT NOT NULL UNIQUE, added TEXT NOT NULL, note TEXT NOT NULL, facts TEXT NOT NULL,
            content BLOB NOT NULL, UNIQUE (name, version))""",
    ),
)
