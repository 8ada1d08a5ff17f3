"""The Monitor dock."""
