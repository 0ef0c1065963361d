"""What has been computed from pictures, kept once per content and version of the measure."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from parti.study.database import Database, to_json
from parti.study.designs import next_revision

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_COVERS = (
    "SELECT cover FROM designs WHERE cover IS NOT NULL AND NOT EXISTS ({}) GROUP BY cover ORDER BY min(id)"
)


class Measured:
    """Measures and embeddings, by picture."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def has(self, picture: str, measurer: str, version: int) -> bool:
        """Whether this version of `measurer` has been run on the picture."""
        query = "SELECT 1 FROM measured WHERE picture = ? AND measurer = ? AND version = ?"
        return bool(self._database.rows(query, picture, measurer, version))

    def unmeasured(self, measurer: str, version: int) -> list[str]:
        """The first pictures of designs that this version of `measurer` has not been run on."""
        done = "SELECT 1 FROM measured WHERE picture = cover AND measurer = ? AND version = ?"
        return self._database.column(_COVERS.format(done), measurer, version)

    def unembedded(self, version: int) -> list[str]:
        """The first pictures of designs that have no embedding of this version."""
        done = "SELECT 1 FROM embeddings WHERE picture = cover AND version = ?"
        return self._database.column(_COVERS.format(done), version)

    def save(self, picture: str, measurer: str, version: int, measures: Mapping[str, float]) -> None:
        """Keep one measurer's results for a picture."""
        self._replace("measured", picture, measurer, version, to_json(measures))

    def save_embedding(self, picture: str, version: int, vector: "NDArray[np.floating]") -> None:
        """Keep a picture's embedding, in half precision."""
        self._replace("embeddings", picture, version, vector.astype("<f2").tobytes())

    def embeddings(self, design_ids: Sequence[int], version: int) -> "NDArray[np.float16] | None":
        """One row a design, NaN where there is none. None if no design has one."""
        import numpy as np

        rows = {design_id: row for row, design_id in enumerate(design_ids)}
        matrix = None
        query = "SELECT id, vector FROM designs JOIN embeddings ON picture = cover WHERE version = ?"
        for design_id, blob in self._database.stream(query, version):
            if design_id in rows:
                if matrix is None:
                    matrix = np.full((len(rows), len(blob) // 2), np.nan, np.float16)
                matrix[rows[design_id]] = np.frombuffer(blob, "<f2")
        return matrix

    def _replace(self, table: str, picture: str, *values: object) -> None:
        with self._database.transaction():
            self._database.rows(f"REPLACE INTO {table} VALUES (?{', ?' * len(values)})", picture, *values)
            revision = next_revision(self._database)
            self._database.rows("UPDATE designs SET revision = ? WHERE cover = ?", revision, picture)
