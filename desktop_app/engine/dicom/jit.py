"""The decorator of every compiled kernel. Numba reads its cache folder once, when it is imported."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from desktop_app import product_version
from desktop_app.engine.files import FOLDERS

# Numba notices a change to a kernel's own file, but not to one that it calls, so versions are kept apart.
os.environ.setdefault("NUMBA_CACHE_DIR", str(FOLDERS.user_cache_path / "kernels" / product_version()))

from numba import njit


def kernel(function: Callable[..., Any]) -> Any:
    """Compiled at its first call, and kept on disk if there is a folder that can be written."""
    compiled = njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):
        compiled.enable_caching()
    return compiled
