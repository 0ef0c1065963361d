"""3D geometry: the scene record, the one reader and the writers."""
