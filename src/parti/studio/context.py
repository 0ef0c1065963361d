"""What every request works on, and how answers are sent."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated
from urllib.parse import quote

import orjson
from fastapi import Depends, Request, Response

from parti.studio.jobs import Job, Jobs
from parti.studio.sketches import Sketches
from parti.study.store import Study
from parti.workflows.drafts import Added
from parti.workflows.measuring import measure

_PROBLEMS_LISTED, _DESIGNS_LISTED = 200, 64


@dataclass
class Studio:
    """One open study. `shared_at` is where jurors' links point, and is empty unless it is shared."""

    study: Study
    shared_at: str = ""
    reader: str = "rules"  # of gardens' briefs
    jobs: Jobs = field(default_factory=Jobs)
    sketches: Sketches = field(default_factory=Sketches)

    def start_adding(self, title: str, work: Callable[[], Added]) -> Job:
        """Run work that adds designs, then embed their pictures."""

        def run(job: Job) -> object:
            added = work()
            job.problems += map(str, added.problems[:_PROBLEMS_LISTED])
            self.start_measuring()
            ids = sorted({*added.new, *added.repeated})[-_DESIGNS_LISTED:]
            return {"added": len(added.new), "repeated": len(added.repeated), "ids": ids}

        return self.jobs.start(title, run)

    def start_measuring(self, *, phr2: bool = False) -> Job:
        """Compute the measures that are missing."""

        def run(job: Job) -> None:
            job.problems += map(str, measure(self.study, phr2=phr2).problems[:_PROBLEMS_LISTED])

        return self.jobs.start("Measuring", run, quiet=not phr2)


async def _studio(request: Request) -> Studio:
    studio: Studio = request.app.state.studio
    return studio


async def _study(request: Request) -> Study:
    return (await _studio(request)).study


TheStudio = Annotated[Studio, Depends(_studio)]
TheStudy = Annotated[Study, Depends(_study)]


def json(content: object) -> Response:
    """Dataclasses and arrays as JSON, at a speed that suits 100,000 designs. NaN becomes null."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    return Response(orjson.dumps(content, option=options), media_type="application/json")


def attachment(data: bytes, name: str) -> Response:
    """A download, which a browser never shows as a page."""
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
    return Response(data, media_type="application/octet-stream", headers=headers)
