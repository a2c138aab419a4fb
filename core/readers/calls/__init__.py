"""Call records, tower sheets and geotagged posts, read as sightings."""
