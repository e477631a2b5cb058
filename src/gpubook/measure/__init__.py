"""Time, memory, energy, and what the machine is and can do."""
