"""Rerun the claims of papers on doing more with less GPU."""
