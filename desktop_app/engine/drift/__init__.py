"""A model and a patient to worlds, votes and a verdict."""
