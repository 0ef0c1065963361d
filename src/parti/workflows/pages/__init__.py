"""Self-contained HTML pages: the report, and ballots for a remote juror."""

import base64
from functools import partial

from parti.compute.parallel import parallel_map
from parti.compute.progress import notes
from parti.errors import PartiError
from parti.study.store import Study
from parti.workflows.thumbnails import thumbnail


def fill(template: str, **values: object) -> bytes:
    """A page from one of this package's templates. Every value is escaped."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    pages = Environment(
        loader=PackageLoader(__name__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return pages.get_template(template).render(values).encode()


def embedded_pictures(study: Study, pictures: list[str], longest: int) -> dict[str, str]:
    """A `data:` address for each stored picture that can be read."""
    pictures = list(dict.fromkeys(pictures))
    addresses = {}
    paths = parallel_map(partial(thumbnail, study, longest=longest), pictures, "Preparing pictures")
    for picture, path in zip(pictures, paths, strict=True):
        if isinstance(path, PartiError):
            notes.warning("%s", path)
        else:
            addresses[picture] = f"data:image/jpeg;base64,{base64.b64encode(path.read_bytes()).decode()}"
    return addresses
