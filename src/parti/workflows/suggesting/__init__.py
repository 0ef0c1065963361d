"""New designs from the taste so far, for every generator and for imported studies."""

from parti.workflows.suggesting.pool import Suggestion
from parti.workflows.suggesting.search import suggest, suggestions_table

__all__ = ["Suggestion", "suggest", "suggestions_table"]
