"""The decorator of every compiled kernel. Numba reads its cache folder once, when it is imported."""

import os

from desktop_app.engine.files import FOLDERS

os.environ.setdefault("NUMBA_CACHE_DIR", str(FOLDERS.user_cache_path / "kernels"))

from numba import njit

kernel = njit(nogil=True, cache=True, error_model="numpy")
