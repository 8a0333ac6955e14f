"""Counterparts of a catalog's sources in other catalogs."""
