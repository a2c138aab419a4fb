"""Hot spots in space, and their course over time."""
