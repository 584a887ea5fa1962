"""Bytes to nodes and back. Readers are handed a fetcher and open nothing themselves."""
