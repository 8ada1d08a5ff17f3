"""Running the commands."""

import json
import sys

from typer.testing import CliRunner

from desktop_app.cli.main import app

ISODRIFT = [sys.executable, "-c", "from desktop_app.cli.main import main; main()"]


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def printed(*words, status=0):
    result = run(*words, "--format", "json")
    assert result.exit_code == status, result.stderr
    return json.loads(result.stdout)
