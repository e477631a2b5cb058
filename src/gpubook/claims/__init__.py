"""The catalogue of papers, the criteria of their tests, and verdicts. No torch."""
