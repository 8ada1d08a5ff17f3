"""The panels and dialogs of clinical advice."""
