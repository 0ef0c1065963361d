"""The path tracer: a scene as it is seen from a place in it, under a sky."""
