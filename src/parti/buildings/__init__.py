"""Buildings as labelled voxels: from any 3D model, to tiles and atlases, and back to a model."""
