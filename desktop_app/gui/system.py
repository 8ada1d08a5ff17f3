"""What Qt needs from the system, checked first, because Qt itself would abort with no useful word."""

import ctypes
import os
import sys

from desktop_app.engine.errors import InputError

# Each library with its package in Debian and Ubuntu.
ALWAYS = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
FOR_X11 = {
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
}


def _platform() -> str:
    if sys.platform != "linux":
        return os.environ.get("QT_QPA_PLATFORM", sys.platform)
    usual = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb" if os.environ.get("DISPLAY") else ""
    return os.environ.get("QT_QPA_PLATFORM") or usual


def has_display() -> bool:
    return _platform().partition(":")[0] not in ("", "offscreen", "minimal")


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def require_qt_libraries() -> None:
    needed = ALWAYS | (FOR_X11 if _platform() == "xcb" else {}) if sys.platform == "linux" else {}
    if missing := {library: package for library, package in needed.items() if not _loads(library)}:
        raise InputError(
            "The window cannot open",
            f"This system lacks {', '.join(missing)}.",
            f"On Debian or Ubuntu, run: sudo apt install {' '.join(missing.values())}",
        )
