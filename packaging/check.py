"""Tries what `build.py` made as a user would get it, and runs its self-test.

On Linux the archive runs read-only, from a path with spaces and accents, with no Python and no network.
With --windows the installer is run in a new Wine prefix, and then the uninstaller.
"""

import argparse
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import wine
from build import ROOT, VERSION

STEM = ROOT / "dist" / f"isodrift-{VERSION}"
AWKWARD = "Hôpital Saint-Éloi"
ISOLATED = """
mount --bind -o ro "$1" "$1"
cd "$2"
bare=(env -i PATH=/nowhere HOME="$2" LANG=C.UTF-8 DISPLAY="$DISPLAY" XAUTHORITY="$XAUTHORITY")
"${bare[@]}" "$1/isodrift" self-test --out self-test.txt
"${bare[@]}" "$1/isodrift" demo --out demo
"""


def require(holds: object, what: str) -> None:
    if not holds:
        raise SystemExit(f"Not so: {what}.")


def check_results(home: Path) -> None:
    require("radiomic" in (home / "self-test.txt").read_text(encoding="utf-8"), "radiomics was tested")
    require((home / "demo/synthetic_predictions.csv").exists(), "the demo wrote its reports")


def check_linux(home: Path) -> None:
    shutil.unpack_archive(f"{STEM}-linux.tar.gz", home / AWKWARD)
    folder = home / AWKWARD / "Isodrift"
    subprocess.run(["sha256sum", "--check", "--quiet", "SHA256SUMS.txt"], cwd=folder, check=True)
    apart = ["unshare", "--net", "--mount", *["--map-root-user"] * bool(os.geteuid())]
    subprocess.run([*apart, "xvfb-run", "-a", "bash", "-ec", ISOLATED, "isolated", folder, home], check=True)
    check_results(home)


def check_windows(home: Path) -> None:
    wine.prepare(prefix := home / "prefix", ROOT / "build/windows/python")
    wine.run(prefix, f"{STEM}-windows-setup.exe", "/S")
    (installed,) = prefix.glob("drive_c/users/*/AppData/Local/Programs/Isodrift")
    require(list(prefix.glob("drive_c/users/*/AppData/**/Isodrift.lnk")), "there is a shortcut")
    require("Isodrift.isostudy" in (prefix / "user.reg").read_text(), "studies open with it")
    wine.run(prefix, installed / "isodrift.exe", "self-test", "--out", f"Z:{home}/self-test.txt")
    shutil.unpack_archive(f"{STEM}-windows.zip", home / AWKWARD)
    wine.run(prefix, home / AWKWARD / "Isodrift/isodrift.exe", "demo", "--out", f"Z:{home}/demo")
    check_results(home)
    (study := installed / "kept.isostudy").touch()
    wine.run(prefix, installed / "uninstall.exe", "/S")
    require(list(installed.iterdir()) == [study], "uninstalling leaves the study, and nothing else")
    require("Isodrift.isostudy" not in (prefix / "user.reg").read_text(), "uninstalling clears the registry")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--windows", action="store_true")
    with TemporaryDirectory() as scratch:
        (check_windows if parser.parse_args().windows else check_linux)(Path(scratch))
