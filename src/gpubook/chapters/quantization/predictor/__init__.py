"""Whether a model fits a device, how fast it runs there, and what a token costs."""
