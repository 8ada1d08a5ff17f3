"""The tabs of the Cohort layout."""
