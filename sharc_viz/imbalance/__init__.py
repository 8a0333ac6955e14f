"""Quasar search in imbalanced samples (Wen 2023): resampling, trees and candidates."""
