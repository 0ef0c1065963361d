"""Judges generated buildings against real ones. It sees only volumes, and knows no generator."""
