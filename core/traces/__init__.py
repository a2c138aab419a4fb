"""Sightings of people: migration, displacement and the quality of call records."""
