"""The table preview, where the user checks and corrects how a table is read."""
