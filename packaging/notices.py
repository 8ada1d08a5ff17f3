"""The licences of all that goes into the executable."""

import re
import shutil
import subprocess
import sys
from importlib.metadata import distributions
from pathlib import Path

LICENCE = re.compile("licen[cs]e|copying|notice", re.I)
QT = """
Qt and PySide6 are used under the GNU LGPL, version 3, whose text is in this folder. They are separate files
in _internal/PySide6, which you may replace. Their source is at https://download.qt.io.
"""


def write_notices(folder: Path, binaries: list[Path]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(Path(__file__).with_name("licences"), folder)
    base = Path(sys.base_prefix)
    texts = {"Python": [*base.glob("LICENSE*.txt"), *base.glob("lib/python3*/LICENSE.txt")]}
    lines = [f"Python {sys.version.split()[0]}: PSF-2.0"]
    for each in sorted(distributions(), key=lambda each: each.name.lower()):
        about = each.metadata.json
        stated = about.get("license_expression") or about.get("license") or "see its file"
        lines.append(f"{each.name} {each.version}: {str(stated).splitlines()[0]}")
        texts[each.name] = [
            Path(file.locate())
            for file in each.files or ()
            if LICENCE.search(str(file)) and file.suffix not in (".py", ".pyc")
        ]
    if shutil.which("dpkg"):
        names = [
            f"*/{path.name}" for path in binaries if path.is_relative_to("/lib") or "/usr/lib/" in str(path)
        ]
        owners = subprocess.run(["dpkg", "-S", *names], capture_output=True, text=True).stdout
        for name in sorted({line.split(":")[0] for line in owners.splitlines()}):
            lines.append(f"{name}: see its file")
            texts[name] = list(Path("/usr/share/doc", name).glob("copyright"))
    for name, paths in texts.items():
        if paths:
            (folder / f"{name}.txt").write_bytes(b"\n\n".join(map(Path.read_bytes, paths)))
    (folder / "README.txt").write_text("\n".join([*lines, QT]), encoding="utf-8")
