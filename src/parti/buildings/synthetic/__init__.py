"""Procedural buildings, which the generative model learns from before it meets real ones."""
