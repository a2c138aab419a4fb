"""A simulated crisis, for the demo. No person, post or event in it is real."""
