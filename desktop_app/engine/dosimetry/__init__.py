"""Cases to DVHs and metrics."""
