"""Generate design options, learn taste from a few picks, map every option and propose better ones."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from parti.errors import PartiError as PartiError
    from parti.study.store import Study as Study
    from parti.workflows.adding import add as add
    from parti.workflows.designs import list_designs as list_designs
    from parti.workflows.explaining import explain as explain
    from parti.workflows.export import export as export
    from parti.workflows.generate import generate as generate
    from parti.workflows.measuring import measure as measure
    from parti.workflows.pages.report import report as report
    from parti.workflows.picking import answer as answer
    from parti.workflows.picking import next_ballot as next_ballot
    from parti.workflows.picking import undo as undo
    from parti.workflows.ranking import rank as rank
    from parti.workflows.suggesting import suggest as suggest
    from parti.workflows.vote_files import import_picks as import_picks

# Imported when first used, so that `import parti` and `parti --help` load nothing heavy.
_HOMES = {
    "PartiError": "errors",
    "Study": "study.store",
    "add": "workflows.adding",
    "answer": "workflows.picking",
    "explain": "workflows.explaining",
    "export": "workflows.export",
    "generate": "workflows.generate",
    "import_picks": "workflows.vote_files",
    "list_designs": "workflows.designs",
    "measure": "workflows.measuring",
    "next_ballot": "workflows.picking",
    "rank": "workflows.ranking",
    "report": "workflows.pages.report",
    "suggest": "workflows.suggesting",
    "undo": "workflows.picking",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'parti' has no attribute '{name}'")
        return getattr(import_module(f"parti.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
