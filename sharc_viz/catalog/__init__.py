"""Catalogs: files in and out, what their columns mean, and colors."""
