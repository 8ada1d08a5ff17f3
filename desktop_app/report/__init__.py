"""Engine results to documents and spreadsheets."""
