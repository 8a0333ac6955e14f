"""Selections of rows: how they are made, and what they hold."""
