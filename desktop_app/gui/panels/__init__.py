"""Panels observe the state and never call each other."""
