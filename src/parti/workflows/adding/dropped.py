"""Whatever was dropped on the studio at once: designs, and perhaps picks or ratings too."""

from pathlib import Path

from parti.compute.progress import notes
from parti.errors import PartiError
from parti.formats.tables import TABLE_SUFFIXES
from parti.study.store import Study
from parti.workflows.adding.batch import add
from parti.workflows.adding.design_tables import holds_votes, read_design_table
from parti.workflows.adding.folders import Subfolders
from parti.workflows.drafts import Added
from parti.workflows.vote_files import import_picks


def add_dropped(study: Study, folder: Path, subfolders: Subfolders = "auto") -> Added:
    """Add the contents of a scratch folder. Tables in it can name only files in it."""
    items = sorted(folder.iterdir())
    votes = [path for path in items if _holds_votes(path)]
    others = [path for path in items if path not in votes]
    added = Added()
    if others:  # several folders are siblings, and so may each be an entry
        paths = [folder] if any(path.is_dir() for path in others) else others
        added = add(study, paths, subfolders=subfolders, bounds=folder)
    for path in votes:
        try:
            imported = import_picks(study, path)
            notes.info("New %s from %s: %d.", imported.kind, path.name, imported.new)
        except PartiError as error:
            added.problems.append(error)
    return added


def _holds_votes(path: Path) -> bool:
    try:
        return path.suffix.lower() in TABLE_SUFFIXES and holds_votes(read_design_table(path))
    except PartiError:
        return False  # adding it will name the cause
