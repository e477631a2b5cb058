"""Book assembly and generated pages. No torch."""
