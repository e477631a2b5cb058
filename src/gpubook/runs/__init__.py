"""Parameters, records and the notebook runner. No torch."""
