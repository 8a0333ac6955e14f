"""From colors to a map: neighbor search, sharpening, projections and their quality."""
