"""Rewriting a scene so that any browser draws it quickly: merged, shared, compressed, or paged."""
