"""Adding the user's own designs: pictures, boards, models, folders, zips and tables."""

from parti.workflows.adding.batch import add

__all__ = ["add"]
