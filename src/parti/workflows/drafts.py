"""From pictures and files to stored designs. Adding and generating both end here."""

import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from parti.errors import PartiError
from parti.formats.pictures import encode, read_picture
from parti.study.generator import Made
from parti.study.records import Draft
from parti.study.store import Study

QUICK = "quick"
_COMMIT_SECONDS = 0.3  # often enough to watch designs arrive, seldom enough not to wait on the disk


@dataclass(frozen=True, slots=True)
class Prepared:
    """A draft with the quick measures of its first picture, and anything that was wrong on the way."""

    draft: Draft
    quick: dict[str, float] | None = None
    problems: tuple[PartiError, ...] = ()


@dataclass
class Added:
    """The outcome of a batch."""

    new: list[int] = field(default_factory=list)  # design ids
    repeated: list[int] = field(default_factory=list)  # were in the study already
    problems: list[PartiError] = field(default_factory=list)


def with_made(study: Study, draft: Draft, made: Made) -> Draft:
    """The draft with the pictures, files and measures of `made`, which are put in the study's folder."""
    files = {suffix: study.put(data, suffix) for suffix, data in made.files.items()}
    return replace(
        draft,
        pictures=draft.pictures + [study.put(encode(picture, "png"), ".png") for picture in made.pictures],
        files=draft.files + list(files.values()),
        model=draft.model or files.get(".glb"),
        measures={name: float(value) for name, value in made.measures.items()} | draft.measures,
    )


def new_quick_measures(study: Study, picture: str, source: str = "") -> dict[str, float] | None:
    """The quick measures of one of the study's pictures, or None if it has them. Errors name `source`."""
    from parti.images import quick

    if study.measured.has(picture, QUICK, quick.VERSION):
        return None
    path = study.path(picture)
    try:
        return quick.measure(read_picture(path, quick.WORKING_SIZE))
    except PartiError as error:
        raise PartiError(f"{source or path.name}: {str(error).removeprefix(f'{path.name}: ')}") from error


def prepare(study: Study, draft: Draft) -> Prepared:
    """Take the quick measures of a draft's first picture. Safe to call from worker threads."""
    if not draft.pictures:
        return Prepared(draft)
    return Prepared(draft, new_quick_measures(study, draft.pictures[0], draft.origin.source or draft.name))


def store(study: Study, batch: Iterable[Prepared | PartiError], added: Added | None = None) -> Added:
    """Add designs as they come, in order. If the batch is stopped, those that were finished are kept."""
    added = Added() if added is None else added
    waiting: list[Prepared] = []
    committed = 0.0

    def commit() -> None:
        with study.transaction():
            outcomes = [_add(study, prepared) for prepared in waiting]
        waiting.clear()
        for design_id, is_new in outcomes:
            (added.new if is_new else added.repeated).append(design_id)

    try:
        for item in batch:
            if isinstance(item, PartiError):
                added.problems.append(item)
                continue
            added.problems.extend(item.problems)
            waiting.append(item)
            if time.monotonic() - committed > _COMMIT_SECONDS or len(waiting) >= 2000:
                commit()
                committed = time.monotonic()
    finally:
        commit()
    return added


def _add(study: Study, prepared: Prepared) -> tuple[int, bool]:
    if prepared.quick is not None:
        from parti.images import quick

        study.measured.save(prepared.draft.pictures[0], QUICK, quick.VERSION, prepared.quick)
    return study.designs.add(prepared.draft)
