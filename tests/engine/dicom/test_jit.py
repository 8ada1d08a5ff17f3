import os
import subprocess
import sys

import pytest

MODULE = """
from desktop_app.engine.dicom.jit import kernel

@kernel
def twice(x):
    return 2 * x

print(twice(21))
"""


@pytest.mark.parametrize("writable_home", [True, False])
def test_kernels_run_from_an_install_that_cannot_be_written(tmp_path, writable_home):
    """A file in a folder's place stops even the superuser."""
    install, home = tmp_path / "install", tmp_path / "home"
    install.mkdir()
    (install / "__pycache__").touch()
    (install / "module.py").write_text(MODULE)
    if not writable_home:
        home.touch()
    environment = os.environ | {"XDG_CACHE_HOME": str(home), "HOME": str(home)}
    environment.pop("NUMBA_CACHE_DIR", None)
    run = subprocess.run([sys.executable, install / "module.py"], env=environment, capture_output=True)
    assert (run.stdout.strip(), run.stderr) == (b"42", b"")
    assert bool(list(tmp_path.rglob("*.nbc"))) == writable_home
