"""Everything that computes. No Qt and no printing."""
