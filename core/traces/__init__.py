"""Sightings of people: migration and the quality of call records."""
