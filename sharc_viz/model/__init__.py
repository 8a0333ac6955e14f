"""A saved model: trained on one catalog, it places and classifies the rows of another."""
