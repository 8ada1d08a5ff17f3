"""The learners. A setting that is given is fixed, and one left out is tuned."""
