"""The X3D object model: fields, nodes, scenes, ROUTEs and the event cascade."""
