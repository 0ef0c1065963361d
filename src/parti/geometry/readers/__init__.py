"""One reader for each format. `parti.geometry.read` chooses among them."""
