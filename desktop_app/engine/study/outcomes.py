"""The study's own copy of its table of patients."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path

from desktop_app.engine.cohort.reading import Reading
from desktop_app.engine.cohort.table import Table
from desktop_app.engine.findings import Finding, warning
from desktop_app.engine.spelling import counted
from desktop_app.engine.study import log
from desktop_app.engine.study.database import Study
from desktop_app.engine.study.encoding import decode_findings, encode_findings, packed, unpacked


@dataclass(frozen=True, eq=False)
class StoredTable:
    path: Path
    """The file that it was read from."""
    checksum: int | None
    table: Table

    def outdated(self) -> list[Finding]:
        if _checksum(self.path) in (None, self.checksum):
            return []
        cause = "The file has changed since it was copied into the study, which still uses its own copy."
        return [warning(self.path.name, cause, "Open or import the file again to use the new contents.")]


def _checksum(path: Path) -> int | None:
    try:
        return zlib.crc32(path.read_bytes())
    except OSError:
        return None


def store_table(study: Study, path: Path, table: Table) -> None:
    """The cells are kept as they were read, so that the study needs neither the file nor its reader."""
    content = packed(
        {
            "name": table.name,
            "header": list(table.header),
            "rows": [list(row) for row in table.rows],
            "lines": list(table.lines),
            "sheets": list(table.sheets),
            "encoding": table.encoding,
            "findings": encode_findings(table.findings),
        }
    )
    reading = table.reading.model_dump(mode="json", exclude_defaults=True)
    row = 1, str(path.absolute()), _checksum(path), json.dumps(reading), content
    with study.writing() as db:
        if db.execute("SELECT * FROM outcomes").fetchone() != row:
            db.execute("REPLACE INTO outcomes VALUES (?, ?, ?, ?, ?)", row)
            summary = f"Stored the table {table.name}, of {counted(len(table.rows), 'row')}."
            log.append(db, "table", summary, {"file": row[1], "crc32": row[2], "reading": reading})


def fetch_table(study: Study) -> StoredTable | None:
    with study.reading() as db:
        row = db.execute("SELECT path, checksum, reading, content FROM outcomes").fetchone()
    if row is None:
        return None
    path, checksum, reading, content = row
    fields = unpacked(content)
    fields |= {
        "findings": decode_findings(fields["findings"]),
        "reading": Reading.model_validate_json(reading),
    }
    return StoredTable(Path(path), checksum, Table(**fields))
