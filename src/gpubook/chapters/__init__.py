"""One package a chapter. Its `__init__` and `settings` import no torch, so that commands answer at once."""
