"""Features: which part of a model is which thing, and the tables of their properties."""
