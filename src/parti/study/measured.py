"""What has been computed from pictures, kept once per content and version of the measure."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from parti.study.database import Database, to_json
from parti.study.designs import next_revision

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_BATCH = 1024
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

    def embeddings(self, version: int) -> "Iterator[tuple[list[int], NDArray[np.float16]]]":
        """Design ids and their embeddings, a batch at a time, so that picks need not wait for them all."""
        import numpy as np

        query = (
            "SELECT id, vector FROM designs JOIN embeddings ON picture = cover "
            f"WHERE version = ? AND id > ? ORDER BY id LIMIT {_BATCH}"
        )
        last = 0
        while rows := self._database.rows(query, version, last):
            last = rows[-1][0]
            vectors = np.frombuffer(b"".join(blob for _, blob in rows), "<f2").reshape(len(rows), -1)
            yield [design_id for design_id, _ in rows], vectors

    def _replace(self, table: str, picture: str, *values: object) -> None:
        with self._database.transaction():
            self._database.rows(f"REPLACE INTO {table} VALUES (?{', ?' * len(values)})", picture, *values)
            revision = next_revision(self._database)
            self._database.rows("UPDATE designs SET revision = ? WHERE cover = ?", revision, picture)
