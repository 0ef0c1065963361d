"""The materials of a Jiangnan garden, by the names that meshes carry."""

from dataclasses import replace

from parti.gardens.look import patterns
from parti.geometry.scene import Mesh, Scene
from parti.render.tracing.look import Material, Rgb

MATERIALS = (
    *("plaster", "tile", "timber", "red_timber", "dark_timber", "brick", "paper", "lantern", "bronze"),
    *("granite", "limestone", "yellow_stone", "paving", "flagstone", "grass", "hill"),
    *("water", "foam", "cloth", "bark", "stem", "leaf", "petal"),
)
_GROUND: dict[str, Rgb] = {
    "spring": (0.085, 0.12, 0.028),
    "summer": (0.058, 0.095, 0.025),
    "autumn": (0.1, 0.1, 0.033),
    "winter": (0.1, 0.098, 0.05),
}


def materials(season: str | None, lit: bool = False) -> dict[str, Material]:
    """With `lit`, lanterns and paper windows glow."""
    ground = _GROUND.get(season or "summer", _GROUND["summer"])
    through_leaves = (0.5, 0.45, 0.2) if season == "winter" else (1.2, 1.0, 0.35)  # evergreens are leathery
    timber = Material((0.068, 0.024, 0.016), patterns.grain(), 0.8, 0.0001, gloss=0.8, roughness=0.42)
    stone = Material(stain=(0.33, 0.33, 0.27), stain_cover=0.48, stain_size=6, streaks=2, damp=0.5)
    rock = replace(
        stone, texture_size=2.2, stain=(0.3, 0.305, 0.29), stain_cover=0.48, stain_size=5, damp=0.4, moss=0.3
    )
    floor = Material(stain=(0.55, 0.62, 0.42), stain_cover=0.25, stain_size=13, gloss=0.3, roughness=0.6)
    earth = Material(texture_size=3, relief=0.004, stain_cover=0.35, stain_size=17, damp=0.3)
    return {
        "plaster": Material(
            (0.86, 0.85, 0.82),
            patterns.mottle(0.014),
            2.5,
            0.0003,
            stain=(0.42, 0.43, 0.41),
            stain_cover=0.06,
            stain_size=7,
            streaks=5,
            damp=1.5,
            drips=1.1,
        ),
        "tile": Material(
            (0.078, 0.08, 0.083),
            patterns.tiles(),
            4.5,
            0.0006,
            stain=(0.6, 0.58, 0.48),
            stain_cover=0.4,
            gloss=0.6,
            roughness=0.55,
        ),
        "timber": timber,
        "red_timber": replace(timber, colour=(0.125, 0.02, 0.012)),
        "dark_timber": replace(timber, colour=(0.04, 0.02, 0.014)),
        "brick": replace(
            stone,
            colour=(0.2, 0.21, 0.215),
            texture=patterns.courses(4, 4, 0.004),
            texture_size=1.6,
            relief=0.001,
        ),
        "granite": replace(
            stone,
            colour=(0.41, 0.38, 0.33),
            texture=patterns.courses(8, 2, 0.005),
            texture_size=2.6,
            relief=0.005,
        ),
        "limestone": replace(rock, colour=(0.31, 0.305, 0.29), texture=patterns.eroded(), relief=0.035),
        "yellow_stone": replace(rock, colour=(0.34, 0.265, 0.17), texture=patterns.strata(), relief=0.014),
        "paving": replace(
            floor, colour=(0.235, 0.22, 0.195), texture=patterns.pebbles(), texture_size=2.1, relief=0.008
        ),
        "flagstone": replace(
            floor,
            colour=(0.27, 0.26, 0.24),
            texture=patterns.courses(6, 4, 0.004),
            texture_size=3.6,
            relief=0.005,
        ),
        "grass": replace(earth, colour=ground, texture=patterns.turf(), stain=(0.62, 0.5, 0.6)),
        "hill": Material(
            (0.022, 0.045, 0.04),
            patterns.mottle(0.16),
            420,
            0.7,
            stain=(0.5, 0.6, 0.75),
            stain_cover=0.4,
            stain_size=500,
        ),
        "water": Material((0.018, 0.031, 0.015), texture_size=11, relief=0.004, gloss=5.5, clarity=0.2),
        "foam": Material(
            (0.7, 0.76, 0.76), patterns.furrows(), 1.2, 0.01, gloss=1, translucency=(0.3, 0.3, 0.3)
        ),
        "paper": Material(
            (0.36, 0.33, 0.28),
            patterns.mottle(0.05),
            stain=(0.55, 0.45, 0.36),
            stain_cover=0.5,
            stain_size=15,
            gloss=1,
            roughness=0.15,
            glow=(0.72 * lit, 0.37 * lit, 0.12 * lit),
        ),
        "lantern": Material(
            (0.6, 0.035, 0.02),
            glow=(1.2 * lit, 0.085 * lit, 0.015 * lit),
            lamp=(0.7 * lit, 0.36 * lit, 0.13 * lit),
        ),
        "bronze": Material((0.1, 0.075, 0.035), gloss=2, roughness=0.35),
        "cloth": Material((0.3, 0.33, 0.4)),
        "bark": Material(
            (0.055, 0.044, 0.034), patterns.furrows(), 1.0, 0.006, stain=(0.8, 1.05, 0.7), stain_cover=0.3
        ),
        "leaf": Material((0.08, 0.16, 0.03), gloss=1.3, roughness=0.45, translucency=through_leaves),
        "stem": Material((0.1, 0.16, 0.04), gloss=1, roughness=0.4),
        "petal": Material((0.8, 0.6, 0.65), translucency=(0.5, 0.45, 0.45)),
    }


def painted(scene: Scene, season: str | None = None) -> Scene:
    """The scene with each uncoloured mesh in its material's colour, for a 3D file."""
    known = materials(season)
    coloured: dict[Mesh, Mesh] = {}

    def paint(mesh: Mesh) -> Mesh:
        if mesh.colour is not None or mesh.material not in known:
            return mesh
        material = known[mesh.material]
        light = (0.06, 0.11, 0.08) if material.clarity else material.colour  # a viewer mirrors no sky in it
        red, green, blue = (1.055 * amount ** (1 / 2.4) - 0.055 for amount in light)
        return coloured.setdefault(mesh, replace(mesh, colour=(red, green, blue, 1.0)))

    instances = [replace(group, parts=tuple(map(paint, group.parts))) for group in scene.instances]
    return replace(scene, meshes=[paint(mesh) for mesh in scene.meshes], instances=instances)
