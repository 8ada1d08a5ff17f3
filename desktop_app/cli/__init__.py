"""Thin commands and the entry point."""
