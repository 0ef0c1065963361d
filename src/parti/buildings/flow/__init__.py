"""The default generative model: flow matching on labelled voxels, storey by storey."""
