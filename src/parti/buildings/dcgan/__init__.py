"""The buildings paper's generator: a DCGAN on 512 × 512 atlases."""
