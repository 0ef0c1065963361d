"""Labels from what a file says: IFC classes, then the names of layers, objects and materials."""

import re
import unicodedata
from functools import lru_cache

from parti.buildings.volume import CIRCULATION, FLOOR, OTHER, WALL
from parti.geometry.scene import Mesh

UNSURE, OPEN, LINING = 5, 6, 7
"""Not labels: geometry must decide; left out, so that it can be walked through; wall or floor as it lies."""

_CLASSES = {
    UNSURE: "buildingelementproxy|proxy|buildingelementpart|builtelement|buildingelement$|elementassembly",
    OPEN: "door",
    WALL: "wall|curtainwall|column|pile|chimney",
    FLOOR: "slab|roof",
    CIRCULATION: "stair|ramp",
    LINING: "covering",
}
_WORDS = {
    OPEN: r"doors?|(innen|aussen|haus|schiebe|glas)?tue?r(en)?|deur(en)?|portes?|puertas?|porta|dorr?|门",
    WALL: r"walls?|partitions?|columns?|cols|pillars?|piers?|\w*wand|\w*wae?nde|stue?tzen?|mauern?|murs?|"
    r"cloisons?|poteaux?|muur|muren|wanden|kolom(men)?|muros?|pared(es|e)?|pilar(es)?|paret[ei]|muri|墙|柱",
    FLOOR: r"floors?|flor|slabs?|ceilings?|clng|roofs?|\w*decken?|\w*boden|dach|dalles?|planchers?|plafonds?|"
    r"toit(ure)?s?|vloer(en)?|dak(en)?|losas?|forjados?|techos?|cubiertas?|sola(io|i)|tetto|楼板|屋顶|天花",
    CIRCULATION: r"stair(s|cases?|ways?)?|strs|ramps?|landings?|treads?|\w*treppen?|podest|rampen?|"
    r"escaliers?|trap(pen)?|escaleras?|rampas?|scal[ae](?<!scale)|楼梯|坡道",
    OTHER: r"windows?|glaz(ing)?|glass?|furn(iture)?|rail(s|ings?)?|handrails?|hral|beams?|lamps?|cabinets?|"
    r"chairs?|tables?|fenster|moe?bel|gelae?nder|fenetres?|mobilier|ramen|ventanas?|窗|家具|栏杆",
}
_CLASS_PATTERNS = {label: re.compile(f"ifc({words})") for label, words in _CLASSES.items()}
_WORD_PATTERNS = {label: re.compile(words) for label, words in _WORDS.items()}
_TOKENS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|楼板|屋顶|天花|楼梯|坡道|家具|栏杆|[门墙柱窗]")
_STOREY = re.compile(
    r"(?i)(ground|first|second|third|fourth|fifth|top|upper|lower|\d(st|nd|rd|th))[ _-]*floor(?!.*slab)"
)


@lru_cache(maxsize=1024)
def label_of_class(kind: str) -> int:
    """The label of an IFC class."""
    if not kind:
        return UNSURE
    return next((label for label, start in _CLASS_PATTERNS.items() if start.match(kind.lower())), OTHER)


def label_of_names(mesh: Mesh) -> int:
    """The label that a mesh's layer, else its name, else its material, states without ambiguity."""
    for text in (mesh.layer.rpartition("::")[2], mesh.layer, mesh.name, mesh.material):
        if (label := _label_of_text(text)) != UNSURE:
            return label
    return UNSURE


@lru_cache(maxsize=4096)
def _label_of_text(text: str) -> int:
    if named := re.search("Ifc[A-Z][A-Za-z]+", text):
        return label_of_class(named[0])
    if re.fullmatch(r"[\w$]{22}", text) and re.search(r"\d", text) and "_" not in text[2:]:
        return UNSURE  # an IFC identifier, whose letters are chance
    plain = "".join(
        c for c in unicodedata.normalize("NFKD", text.replace("ß", "ss")) if not unicodedata.combining(c)
    )
    words = [word.casefold() for word in _TOKENS.findall(_STOREY.sub(" ", plain))]
    found = {label for label, pattern in _WORD_PATTERNS.items() if any(map(pattern.fullmatch, words))}
    if len(found) > 1:
        found.discard(FLOOR)  # "A-FLOR-STRS", "Floor 2 walls" and "Floor lamp" are not floors
    return found.pop() if len(found) == 1 else UNSURE
