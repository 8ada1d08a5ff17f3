"""Whole jobs on a study: importing, choosing courses, reviewing and exporting."""
