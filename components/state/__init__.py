"""What a browser tab knows. State holds no widgets, so it runs and is tested without a browser."""
