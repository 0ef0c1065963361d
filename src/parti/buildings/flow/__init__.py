"""The default generator: a flow from noise to labelled voxels, inside a massing."""
