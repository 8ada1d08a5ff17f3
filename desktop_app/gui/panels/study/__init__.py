"""The panels and forms of a study."""
