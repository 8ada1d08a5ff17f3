"""The synthetic prostate study. No real patient is in it."""
