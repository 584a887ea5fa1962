"""Converting a file to another format, whole or in part."""
