"""The one-folder build, for PyInstaller. `build.py` runs it."""

import sys
from importlib.resources import files
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

sys.path.append(SPECPATH)
from notices import write_notices

HERE, WORK, WINDOWS = Path(SPECPATH), Path(workpath), sys.platform == "win32"
SOURCE = Path(str(files("desktop_app")))

# Numba keeps a kernel on disk only if it finds its source.
kernels = [
    ".".join(path.relative_to(SOURCE.parent).with_suffix("").parts)
    for path in SOURCE.rglob("*.py")
    if "@kernel" in path.read_text(encoding="utf-8")
]
UNUSED_MODULES = [
    *("readline", "PyQt5"),  # Under the GPL.
    *("tkinter", "cv2", "PIL", "imageio", "tifffile", "networkx", "setuptools", "pkg_resources"),
    *("PySide6.QtNetwork", "PySide6.QtQml", "PySide6.QtQuick", "PySide6.QtDBus"),
]
UNUSED_FILES = (
    *("translations/", "test_files/", "charset_files/", "opengl32sw", "Qt6Network", "Qt6Qml", "Qt6Quick"),
    *(
        "EglFS",
        "EglFs",
        "egldeviceintegrations/",
        "generic/",
        "platformthemes/",
        "platforminputcontexts/libibus",
    ),
    *("libqeglfs", "libqlinuxfb", "libqvnc", "libqvkkhr", "libqminimalegl", "qtvirtualkeyboard", "qpdf"),
    *("libcairo", "libpango", "libgdk_pixbuf", "libatk", "libthai", "libdatrie", "libpixman"),
)

found = Analysis(
    [str(HERE / "entry.py")],
    datas=[
        *collect_data_files("resources"),
        (str(HERE.parent / "docs"), "isodrift_manual"),
        *copy_metadata("isodrift"),
        *copy_metadata("z-rad"),
    ],
    hiddenimports=["resources", *collect_submodules("pydicom.pixels")],
    excludes=UNUSED_MODULES,
    module_collection_mode=dict.fromkeys(kernels, "py"),
)
binaries, data = (
    [each for each in group if not any(part in Path(each[1]).as_posix() for part in UNUSED_FILES)]
    for group in (found.binaries, found.datas)
)
write_notices(WORK / "licences", [Path(source) for _, source, _ in binaries])

icon = QImageReader(str(files("resources") / "icon.svg"))
icon.setScaledSize(QSize(256, 256))
assert icon.read().save(str(WORK / "icon.ico")), icon.errorString()

# Windows has programs with a console and programs without one.
programs, modules = {"isodrift": True} | ({"isodrift-window": False} if WINDOWS else {}), PYZ(found.pure)
COLLECT(
    *(
        EXE(
            modules,
            found.scripts,
            exclude_binaries=True,
            name=name,
            console=console,
            icon=str(WORK / "icon.ico") if WINDOWS else None,
        )
        for name, console in programs.items()
    ),
    binaries,
    data,
    name="Isodrift",
)
