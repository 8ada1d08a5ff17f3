"""Looking at a cohort before modelling it. Nothing here reaches a model."""
