"""Classifiers on the map, and honest scores for them."""
