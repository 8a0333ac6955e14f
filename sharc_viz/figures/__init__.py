"""Pictures of columns, for the page and for print alike."""
