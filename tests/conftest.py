import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# Tests leave the user's settings, cache and logs alone.
HOME = tempfile.TemporaryDirectory(prefix="isodrift-tests-")
for kind in ("CONFIG", "DATA", "STATE", "CACHE"):
    os.environ[f"XDG_{kind}_HOME"] = str(Path(HOME.name, kind.lower()))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("ISODRIFT_REFERENCE_DATA", default)).resolve()
    if not folder.is_dir():
        stop = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        stop("The public reference data is absent: set ISODRIFT_REFERENCE_DATA to its folder.")
    return folder
