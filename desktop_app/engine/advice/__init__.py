"""Published models, plan comparison, diagnosis pathways and therapy ranking."""
