"""Arrays in, arrays out. Matrices are float64 and act on column vectors: `matrix @ point`."""
