"""Builds the standalone Isodrift into dist/, from the exact pins. It needs Python 3.11 and uv.

With --windows it builds for Windows on Linux, through Wine.
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import wine

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
UV = shutil.which("uv", path=f"{ROOT / '.uv' / 'bin'}{os.pathsep}{os.environ['PATH']}") or "uv"


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, cwd=ROOT)


def install(work: Path, *where: str | Path) -> None:
    run(UV, "build", "--quiet", "--wheel", "--clear", "--out-dir", work / "wheel")
    options = "--quiet", "--no-deps", "--link-mode=copy", "--reinstall-package=isodrift"
    run(UV, "pip", "install", *options, *where, "-r", HERE / "requirements.txt", *work.glob("wheel/*.whl"))


def freeze(work: Path, through_wine: bool) -> Path:
    # Relative paths mean the same to Wine.
    here = work.relative_to(ROOT).as_posix()
    command = "-P", "-m", "PyInstaller", "-y", "--log-level=WARN", "packaging/isodrift.spec"
    paths = f"--workpath={here}", f"--distpath={here}/out"
    if through_wine:
        python = wine.windows_python(work)
        install(
            work,
            "--python-platform=windows",
            "--python-version=3.11",
            "--target",
            python / "Lib/site-packages",
        )
        wine.prepare(work / "prefix", python)
        wine.run(
            work / "prefix", python / "python.exe", *command, *paths, path=[python, python / "Library/bin"]
        )
    else:
        run(UV, "venv", "--quiet", "--clear", "--python", sys.executable, work / "venv")
        install(work, "--python", work / "venv")
        run(work / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python", *command, *paths)
    shutil.copytree(work / "isodrift" / "licences", work / "out" / "Isodrift" / "licences")
    return work / "out" / "Isodrift"


def write_checksums(folder: Path) -> None:
    """As `sha256sum --check` reads them."""
    sums, lines = folder / "SHA256SUMS.txt", []
    for path in sorted(each for each in folder.rglob("*") if each.is_file() and each != sums):
        with path.open("rb") as file:
            lines.append(
                f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {path.relative_to(folder).as_posix()}\n"
            )
    sums.write_bytes("".join(lines).encode())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--windows", action="store_true")
    windows = parser.parse_args().windows or os.name == "nt"
    system = "windows" if windows else "linux"
    work, stem = ROOT / "build" / system, ROOT / "dist" / f"isodrift-{VERSION}-{system}"
    folder = freeze(work, windows and os.name != "nt")
    write_checksums(folder)
    shutil.make_archive(str(stem), "zip" if windows else "gztar", folder.parent, folder.name)
    if windows:
        given = {
            "VERSION": VERSION,
            "FOLDER": folder,
            "ICON": work / "isodrift/icon.ico",
            "OUT": f"{stem}-setup.exe",
        }
        run(
            "makensis", "-V2", *(f"-D{name}={value}" for name, value in given.items()), HERE / "installer.nsi"
        )
    write_checksums(stem.parent)


if __name__ == "__main__":
    main()
