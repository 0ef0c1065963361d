"""Drawing on paper: lines, tones, notes and dimensions."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement

import numpy as np
from numpy.typing import ArrayLike

from parti.gardens.twins.works import Array, unit

INK = "#23201d"
UNITS = 50  # of the SVG in a millimetre of paper, so that whole numbers are fine enough


@dataclass(frozen=True)
class Pen:
    """Takes places in metres, with y up, and sizes in millimetres of paper."""

    group: Element
    origin: tuple[float, float]  # millimetres from the paper's top left corner
    scale: float  # 100 for 1:100

    @property
    def mm(self) -> float:
        """A millimetre of paper, in metres."""
        return self.scale / 1000

    def lines(self, polylines: Iterable[ArrayLike], weight: float, dashes: Sequence[float] = ()) -> None:
        """Strokes each polyline."""
        style = {"fill": "none", "stroke": INK, "stroke-width": f"{weight * UNITS:g}"}
        if dashes:
            style["stroke-dasharray"] = " ".join(f"{dash * UNITS:g}" for dash in dashes)
        self._path(polylines, "", style)

    def fill(self, rings: Iterable[ArrayLike], colour: str, rim: float = 0.0) -> None:
        """Fills by the even-odd rule, and `rim` beyond."""
        style = {"fill": colour, "fill-rule": "evenodd", "stroke": colour, "stroke-width": f"{rim * UNITS:g}"}
        self._path(rings, "z", style)

    def text(
        self, at: ArrayLike, words: str, size: float = 2.5, anchor: str = "middle", turn: int = 0
    ) -> None:
        """`at` is on the baseline, which `turn` turns anticlockwise by degrees."""
        x, y = self._paper(at).tolist()
        style = {"x": str(x), "y": str(y), "font-size": f"{size * UNITS:g}", "text-anchor": anchor}
        if turn:
            style["transform"] = f"rotate({-turn} {x} {y})"
        SubElement(self.group, "text", style, fill=INK).text = words

    def dimensions(self, stops: Sequence[float], offset: float, upright: bool = False) -> None:
        """A chain in millimetres between `stops` along x at the y `offset`, or if `upright` along y."""

        def turned(points: ArrayLike) -> Array:
            return np.asarray(points, float)[..., :: -1 if upright else 1]

        marks = self.mm * np.array([[(0, -2), (0, 2)], [(-0.8, -0.8), (0.8, 0.8)]])
        at = np.array([(stop, offset) for stop in stops])
        self.lines([turned(at[[0, -1]]), *turned(at[:, None] + marks[0])], 0.13)
        self.lines(turned(at[:, None] + marks[1]), 0.35)
        for start, end in pairwise(stops):
            room = (end - start) / self.mm
            clear = (0.9 if room > 4.5 else 2.6) * self.mm * (-1 if upright else 1)
            figure, size = str(round(1000 * end) - round(1000 * start)), 2.4 if room > 7 else 1.9
            middle = np.array([(start + end) / 2, offset + clear])
            patch = np.array([(-1, 0), (1, 0), (1, 1), (-1, 1)]) * (
                0.3 * len(figure),
                -0.8 if upright else 0.8,
            )
            self.fill([turned(middle + size * self.mm * patch)], "white", 0.5)  # over a grid line
            self.text(turned(middle), figure, size, turn=90 * upright)

    def level(self, x: float, height: float, words: str) -> None:
        """A level mark, with its note to the right."""
        mark = self.mm * np.array([(-3, 0), (3, 0), (0, 0), (-1.5, 1.5), (1.5, 1.5), (0, 0)])
        self.lines([mark + np.array([x, height])], 0.13)
        self.text((x + 3.5 * self.mm, height), words, 2.2, "start")

    def arrow(self, start: Array, end: Array, words: str) -> None:
        """With its note before its tail."""
        ahead = unit(end - start) * self.mm
        aside = 0.6 * ahead[::-1] * (-1, 1)
        self.lines([np.array([start, end])], 0.13)
        self.fill([np.array([end, end - 2.2 * ahead + aside, end - 2.2 * ahead - aside])], INK)
        self.text(start - 2.6 * ahead - (0, 0.8 * self.mm), words, 2.2)

    def axis(self, start: ArrayLike, end: ArrayLike, name: str) -> None:
        """A grid line, with its name in a circle beyond `end`."""
        reach = np.subtract(end, start)
        centre = np.add(end, unit(reach) * 2.8 * self.mm)
        angles = np.linspace(0, 2 * np.pi, 33)
        self.lines([np.array([start, end])], 0.09, (4, 1, 0.4, 1))
        self.lines([centre + 2.8 * self.mm * np.stack([np.cos(angles), np.sin(angles)], axis=1)], 0.13)
        self.text(centre - (0, self.mm), name, 2.8)

    def _paper(self, points: ArrayLike) -> Array:
        paper: Array = np.rint((np.multiply(points, (1, -1)) / self.mm + self.origin) * UNITS).astype(int)
        return paper

    def _path(self, polylines: Iterable[ArrayLike], close: str, style: dict[str, str]) -> None:
        moves = []
        for polyline in polylines:
            points = self._paper(polyline)
            steps = " ".join(map(str, (points[1:] - points[:-1]).ravel().tolist())).replace(" -", "-")
            moves.append(f"M{points[0, 0]} {points[0, 1]}l{steps}{close}")
        if moves:
            SubElement(self.group, "path", style, d="".join(moves))
