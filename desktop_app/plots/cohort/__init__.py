"""Charts of a cohort, by outcome."""
