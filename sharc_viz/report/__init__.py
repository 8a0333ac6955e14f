"""The tables and figures of Lourens et al. (2024), for any catalog."""
