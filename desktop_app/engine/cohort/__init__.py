"""Tables and cases to predictors and outcomes."""
