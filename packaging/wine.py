"""Running Windows programs on Linux, to build and to try the Windows executable.

It needs micromamba, and Debian's wine, wine64, nsis, binutils-mingw-w64-x86-64 and xvfb.
"""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

PATIENCE_SECONDS = 1800
"""A crash under Wine can hang."""
BINUTILS = "x86_64-w64-mingw32-"


def windows_python(work: Path) -> Path:
    for name, packages in (("python", ["python=3.11"]), ("icu", ["icu", "--no-deps"])):
        if not (work / name).exists():
            where = (
                "--platform=win-64",
                "--override-channels",
                "--channel=conda-forge",
                f"--prefix={work / name}",
            )
            subprocess.run(["micromamba", "create", "--yes", "--quiet", *where, *packages], check=True)
    return work / "python"


def run(prefix: Path, *command: str | Path, path: Sequence[Path] = ()) -> None:
    own_runtime = ";ucrtbase=n,b" * (prefix / "drive_c/windows/system32/icuuc.dll").exists()
    settings = {
        name: value for name, value in os.environ.items() if not name.startswith(("OPENBLAS", "PYTHON"))
    }
    settings |= {
        "WINEPREFIX": str(prefix),
        "WINEARCH": "win64",
        "WINEDEBUG": "-all",
        "WINEPATH": ";".join(f"Z:{each}" for each in path),
        "WINEDLLOVERRIDES": "mscoree=;mshtml=;winemenubuilder.exe=d;winedbg.exe=d" + own_runtime,
        "LC_ALL": "C.UTF-8",
    }
    # Windows' Python needs its streams to be pipes. The display must last until Wine has ended.
    script = 'set -o pipefail; wine "$@" </dev/null 2>&1 | cat; status=$?; wineserver -w; exit $status'
    whole = [
        "timeout",
        str(PATIENCE_SECONDS),
        "xvfb-run",
        "-a",
        "bash",
        "-c",
        script,
        "wine",
        *map(str, command),
    ]
    subprocess.run(whole, check=True, env=settings, cwd=Path(__file__).resolve().parents[1])


def prepare(prefix: Path, python: Path) -> None:
    """A new Windows 10, with the system libraries that Wine 8 lacks. None of them goes into the product."""
    shutil.rmtree(prefix, ignore_errors=True)
    run(prefix, "wineboot", "--init")
    run(prefix, "winecfg", "-v", "win10")
    system = prefix / "drive_c/windows/system32"
    (icu,) = python.parent.glob("icu/Library/bin/icuuc[0-9]*.dll")
    version = icu.stem.removeprefix("icuuc")
    for library in (python / "ucrtbase.dll", icu, icu.with_stem(f"icudt{version}")):
        shutil.copy(library, system)
    _forward(system / "bcryptprimitives.dll", {"ProcessPrng": "advapi32.SystemFunction036"})
    qt = (python / "Lib/site-packages/PySide6/Qt6Core.dll").read_bytes()
    names = {name.decode() for name in re.findall(rb"(?:ucnv|UCNV)_\w+", qt)}
    _forward(system / "icuuc.dll", {name: f"{icu.stem}.{name}_{version}" for name in names})


def _forward(library: Path, exports: dict[str, str]) -> None:
    """A library that only passes its calls on to others."""
    listing, empty = library.with_suffix(".def"), library.with_suffix(".o")
    listing.write_text("EXPORTS\n" + "".join(f"{name} = {target}\n" for name, target in exports.items()))
    subprocess.run([f"{BINUTILS}as", "-o", empty], input=b"", check=True)
    subprocess.run([f"{BINUTILS}ld", "--shared", "-e", "0", "-o", library, empty, listing], check=True)
