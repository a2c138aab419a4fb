"""Networks of places, and people moving on them. Arrays run over runs, then places or edges."""
