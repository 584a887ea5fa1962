"""Whole jobs built on the API."""
