"""The rated picture sets with their embeddings and measures, computed once and kept in benchmarks/cache."""

import csv
import os
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from PIL import ImageOps

from benchmarks.common import CACHE, DATA
from parti.formats.pictures import read_picture
from parti.images import embedding
from parti.images.preparation import AS_IT_IS
from parti.workflows.images_batch import compute

LIKING_SETS = ("chicago-streets", "oasis-beauty")
COMPLEXITY_SETS = ("savoias-interiors", "savoias-scenes")
SETS = (*LIKING_SETS, *COMPLEXITY_SETS, "calista-choices")


@dataclass
class RatedSet:
    """One folder of `rated`. Everything is in the order of its ratings.csv."""

    name: str
    rows: list[dict[str, str]]

    def column(self, heading):
        return np.array([float(row[heading]) for row in self.rows])

    @property
    def ratings(self):
        return self.column("mean")

    @property
    def paths(self):
        return [DATA / "rated" / self.name / row["image"] for row in self.rows]

    @cached_property
    def embeddings(self):
        return self._embedded("as-is", lambda picture: picture)

    @cached_property
    def mirrored(self):
        """The embeddings of the mirror images."""
        return self._embedded("mirrored", ImageOps.mirror)

    @cached_property
    def measures(self):
        """The quick measures, one dictionary for each picture."""
        os.environ["PARTI_CACHE"] = str(CACHE)
        return compute(self.paths, ["quick"], AS_IT_IS).measures

    def _embedded(self, view, change):
        file = CACHE / f"embedding-{embedding.VERSION}-{self.name}-{view}.npy"
        if not file.exists():
            rows = [
                embedding.embed([change(read_picture(path, embedding.WORKING_SIZE))]) for path in self.paths
            ]
            CACHE.mkdir(exist_ok=True)
            np.save(file, np.concatenate(rows).astype(np.float16))
        return np.load(file).astype(np.float32)


@cache
def load(name):
    with (DATA / "rated" / name / "ratings.csv").open(encoding="utf-8") as file:
        return RatedSet(name, list(csv.DictReader(file)))
