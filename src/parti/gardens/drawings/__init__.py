"""Measured drawings of a garden building, as SVG."""

from parti.gardens.drawings.sheets import sheet

__all__ = ["sheet"]
