"""Later patients against a model's cohort."""
