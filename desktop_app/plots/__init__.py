"""Engine results to charts."""
