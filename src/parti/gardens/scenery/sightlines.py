"""Keeps the parts of the picture that matter clear of whatever is placed later."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from parti.gardens.scenery.plan import ASPECT, Floats
from parti.render.tracing.view import View

_SIZE = (1024, round(1024 * ASPECT))
_CELLS = (20, 30)
_OVERLAP = 0.2  # a little foliage before a building ties it into the garden


class Sightlines:
    """A box is (left, top, right, bottom, depth): shares of the picture's sides, and metres."""

    def __init__(self, view: View, window: float, caution: float) -> None:
        self._view, self._overlap = view, _OVERLAP / caution
        margin = 0.0 if window == 1 else 0.16
        self._window = np.array([[0.5 - window / 2, margin, 0.5 + window / 2, 1 - margin, 0]])
        self._kept = np.zeros((0, 5))

    def places(self, points: ArrayLike) -> Floats:
        """Across, down and depth for each point."""
        return self._view.project(points, _SIZE) / (*_SIZE, 1)

    def boxes(self, feet: Floats, radii: ArrayLike, heights: ArrayLike) -> Floats:
        """The box of each upright cylinder. One behind the camera lies outside the picture."""
        foot = self.places(feet)
        head = self.places(feet + np.multiply.outer(np.broadcast_to(heights, len(feet)), (0, 0, 1)))
        depth = np.maximum(foot[:, 2], 0.5)
        half = np.asarray(radii) / (2 * depth * np.tan(np.radians(self._view.field) / 2))
        flat = half / ASPECT * np.clip((self._view.eye[2] - feet[:, 2]) / depth, 0, 1) * 0.5
        across = np.where(foot[:, 2] > 0.5, foot[:, 0], 99)
        return np.asarray(np.c_[across - half, head[:, 1] - flat, across + half, foot[:, 1] + flat, depth])

    def keep(self, box: Floats) -> None:
        """Keep a box in view."""
        self._kept = np.r_[self._kept, box[None]]

    def keep_points(self, outline: ArrayLike, low: float, high: float) -> None:
        """Keep in view what stands on a plan outline between two levels."""
        corners = np.asarray(outline, float)
        seen = self.places(np.concatenate([np.c_[corners, np.full(len(corners), z)] for z in (low, high)]))
        self.keep(np.r_[seen[:, :2].min(axis=0), seen[:, :2].max(axis=0), seen[:, 2].mean()])

    def intrusion(self, boxes: Floats) -> Floats:
        """How much each box covers of what is kept in view. Up to 1 is tolerable."""
        smaller = np.minimum(_areas(boxes)[:, None], _areas(self._kept))
        covered = _overlaps(boxes, self._kept) / smaller * (boxes[:, 4:] < self._kept[:, 4])
        worst: Floats = covered.max(axis=1, initial=0) / self._overlap
        return worst

    def cover(self, clouds: Floats) -> tuple[NDArray[np.bool_], Floats]:
        """For clouds of points, (n, points, 3): the cells of the picture that each fills, (n, rows, columns),
        and its intrusion.
        """
        (rows, columns), seen = _CELLS, self.places(clouds.reshape(-1, 3)).reshape(clouds.shape)
        within = (abs(seen[..., :2] - 0.5) < 0.5).all(axis=2) & (seen[..., 2] > 0.5)
        column, row = (seen[within][:, :2] * (columns, rows)).astype(int).T
        depths = np.full((len(clouds), rows, columns), np.inf)
        np.minimum.at(depths, (np.nonzero(within)[0], row, column), seen[within][:, 2])
        worst = np.zeros(len(clouds))
        for *sides, depth in self._kept:
            left, top, right, bottom = np.rint(np.clip(sides, 0, 1) * ((columns, rows) * 2)).astype(int)
            if right > left and bottom > top:
                worst = np.maximum(worst, (depths[:, top:bottom, left:right] < depth).mean(axis=(1, 2)))
        return np.isfinite(depths), worst / self._overlap

    def unseen(self, boxes: Floats) -> Floats:
        """The share of each box that is outside the picture, or behind what is kept in view."""
        behind = (_overlaps(boxes, self._kept) * (boxes[:, 4:] > self._kept[:, 4])).sum(axis=1)
        return np.asarray(np.clip(1 - (_overlaps(boxes, self._window)[:, 0] - behind) / _areas(boxes), 0, 1))


def _areas(boxes: Floats) -> Floats:
    return np.maximum((boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1]), 1e-9)


def _overlaps(some: Floats, others: Floats) -> Floats:
    sides = np.minimum(some[:, None, 2:4], others[:, 2:4]) - np.maximum(some[:, None, :2], others[:, :2])
    areas: Floats = sides.clip(0).prod(axis=2)
    return areas
