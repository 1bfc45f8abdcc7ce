"""Many rows at once: reading a table, and packing, pacing, pricing and writing its answers."""
