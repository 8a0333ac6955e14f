"""Whole catalogs from the services, and a check that the services answer."""
