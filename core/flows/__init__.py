"""Flows between regions, whoever counted them."""
