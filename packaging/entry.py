"""What the executables run."""

from desktop_app.cli.main import main

main()
