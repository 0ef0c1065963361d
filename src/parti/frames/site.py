"""The user's plan outline and column positions, which designs inherit as their `setting`."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import orjson

from parti.errors import PartiError
from parti.frames.arrays import Floats

VERSION = 1


@dataclass(frozen=True, eq=False)
class Site:
    """Plan coordinates in metres. Either part may be empty."""

    rings: tuple[Floats, ...] = ()  # the outline, then its holes
    columns: Floats | None = None  # (k, 2)

    def to_setting(self) -> str:
        """JSON, or "" if there is nothing to say."""
        if not self.rings and self.columns is None:
            return ""
        columns = [] if self.columns is None else self.columns.tolist()
        data = {"version": VERSION, "outline": [ring.tolist() for ring in self.rings], "columns": columns}
        return orjson.dumps(data).decode()


@lru_cache(maxsize=16)
def site_of(setting: str) -> Site:
    """The site that `Site.to_setting` wrote."""
    if not setting:
        return Site()
    try:
        data = orjson.loads(setting)
        if data["version"] != VERSION:
            raise PartiError(
                f"The frame's setting has version {data['version']}; this Parti reads {VERSION}."
            )
        rings = tuple(np.array(ring, np.float64).reshape(-1, 2) for ring in data["outline"])
        return Site(rings, np.array(data["columns"], np.float64).reshape(-1, 2) if data["columns"] else None)
    except (ValueError, KeyError, TypeError) as error:
        raise PartiError(f"The frame's setting is not an outline and column positions ({error}).") from error
