"""The three linked slice views, with their tools."""
