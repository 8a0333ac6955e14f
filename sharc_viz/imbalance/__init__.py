"""Quasar search in imbalanced samples (Wen 2023): resampling, experiments and candidates."""
