"""What the text of a post says."""
