"""The self-test: known answers, through the installed product."""
