"""Classifiers on the map, trees on the magnitudes, and honest scores for them."""
