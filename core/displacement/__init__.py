"""Displacement after an event, from sightings."""
