"""Briefings: what each page says, its layout, and its export."""
