"""Claim cards, tables and the one figure style."""
