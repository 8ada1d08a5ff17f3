"""A training table to a validated model."""
