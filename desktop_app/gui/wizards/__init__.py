"""Wizards edit a recipe."""
