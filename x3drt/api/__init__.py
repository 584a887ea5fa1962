"""What `import x3drt` gives."""
