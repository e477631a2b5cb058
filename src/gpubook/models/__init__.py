"""Models that chapters share."""
