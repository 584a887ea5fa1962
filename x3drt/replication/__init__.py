"""Shared scenes: one host runs a scene and orders all edits; its guests show it, and may edit it too."""
