"""The prediction for the patient on show."""
