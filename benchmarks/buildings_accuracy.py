"""Buildings' accuracy on the IFC files: labels from geometry, storeys and areas, and the way back to a model.

In alphabetical order, the first, third, fifth... files are the tuning half, and the others are held out.
"""

from dataclasses import replace

import numpy as np
import open3d

from benchmarks.buildings import merged
from benchmarks.common import DATA, show
from parti.buildings.floors import find_floors
from parti.buildings.measures import floor_areas, measure_space
from parti.buildings.meshing import to_scene
from parti.buildings.names import OPEN, UNSURE, label_of_class
from parti.buildings.volume import CIRCULATION
from parti.buildings.voxelize import voxelize
from parti.geometry.align import to_main_axes
from parti.geometry.ifc_plan import declared
from parti.geometry.read import read_scene
from parti.geometry.scene import Mesh, Scene

FILES = sorted((DATA / "buildings").glob("*.ifc*"))
HALVES = {"tuning": FILES[0::2], "held out": FILES[1::2]}


def confusions(scene):
    """Counts of voxels by class and by label from geometry: of bare elements, and of one triangle soup."""
    # Proxies state no class. Beams are renamed, so that the truth takes no help from shape.
    classed = [mesh for mesh in scene.meshes if label_of_class(mesh.kind) != UNSURE]
    truth = voxelize(Scene([replace(m, kind=m.kind.replace("IfcBeam", "IfcMember")) for m in classed])).labels
    bare = [Mesh(mesh.vertices, mesh.faces) for mesh in classed]
    soup = [Mesh(*merged([(mesh.vertices, mesh.faces) for mesh in classed]))]
    found = []
    for meshes in (bare, soup):
        labels = voxelize(Scene(meshes)).labels
        either = (truth | labels) > 0
        found.append(np.bincount(truth[either] * 5 + labels[either], minlength=25).reshape(5, 5))
    return found


def agreement(counts):
    stairs = counts[CIRCULATION].sum()
    return [
        100 * counts.trace() / counts.sum(),
        100 * counts[CIRCULATION, CIRCULATION] / stairs if stairs else None,
    ]


def labels_table(half, scenes):
    counts = {path.name: confusions(scene) for path, scene in scenes.items()}
    counts["all voxels"] = np.sum(list(counts.values()), axis=0)
    rows = [[name, *agreement(bare), *agreement(soup)] for name, (bare, soup) in counts.items()]
    show(
        f"Labels from geometry, {half} (%)",
        ["file", "elements", "their stairs", "one mesh", "its stairs"],
        rows,
    )
    stairs = counts["all voxels"][0][:, CIRCULATION]
    print(f"\nOf the voxels labelled circulation, {stairs[CIRCULATION] / stairs.sum():.0%} are.")


def storeys_table(half, scenes):
    """Areas are compared on the storeys that have both, since files leave storeys without spaces."""
    rows = []
    for path, scene in scenes.items():
        stated, volume = declared(path), voxelize(scene)
        floors = find_floors(volume)
        found, areas = measure_space(volume, floors), floor_areas(volume, floors)
        spaces = [space for space in stated.spaces if space.area]
        levels = np.array(floors.levels or [0])
        heights = volume.origin[2] + levels * volume.pitch
        ours = np.bincount(np.abs(floors.z[:, None] - levels).argmin(axis=1), areas, len(levels))
        theirs = np.zeros(len(levels))
        for space in spaces:
            gaps = np.abs(heights - space.bottom)
            theirs[gaps.argmin()] += space.area * (gaps.min() < 1.5)
        row = [
            path.name,
            len(stated.storeys),
            len({space.storey for space in spaces}) or None,
            len(floors.levels),
        ]
        row += [
            len(spaces) or None,
            int(found["rooms"]),
            round(stated.floor_area) or None,
            round(found["floor_area"]),
        ]
        rows.append([*row, f"{ours[theirs > 0].sum() / theirs.sum() - 1:+.0%}" if theirs.any() else None])
    headings = ["file", "IFC storeys", "with spaces", "storeys", "IFC spaces", "rooms", "IFC m²", "m²"]
    show(f"Storeys and floor areas, {half}", [*headings, "on shared storeys"], rows)


def distances(points, meshes):
    vertices, faces = merged([(mesh.vertices, mesh.faces) for mesh in meshes])
    search = open3d.t.geometry.RaycastingScene()
    search.add_triangles(vertices.astype(np.float32), faces.astype(np.uint32))
    return search.compute_distance(points.astype(np.float32)).numpy()


def samples(meshes, count=20_000):
    vertices, faces = merged([(mesh.vertices, mesh.faces) for mesh in meshes])
    corners, rng = vertices[faces], np.random.default_rng(0)
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    chosen = corners[rng.choice(len(faces), count, p=areas / areas.sum())]
    return np.einsum("nk,nkd->nd", rng.dirichlet([1, 1, 1], count), chosen)


def round_trip_table(scenes):
    rows = []
    for path, scene in scenes.items():
        volume = voxelize(scene)
        kept = [mesh for mesh in scene.meshes if label_of_class(mesh.kind) != OPEN]
        cells = ((samples(kept) - volume.origin) / volume.pitch).astype(int)
        row = [path.name, 100 * (volume.labels[tuple(cells.T)] > 0).mean()]
        for smooth in (False, True):
            model = to_scene(volume, smooth=smooth).meshes
            vertices, faces = model[0].vertices, model[0].faces
            points = np.vstack([samples(model), vertices, vertices[faces].mean(axis=1)])
            away = distances(points, kept) / volume.pitch
            row += [away[:20_000].mean(), away.max(), 100 * (away > 1).mean()]
        rows.append(row)
    headings = [
        "file",
        "original surface in material (%)",
        *("crisp, mean", "largest", "over 1 (%)"),
        *("smooth, mean", "largest", "over 1 (%)"),
    ]
    show("Distance of the model from the original surface, in voxels", headings, rows)


def main(read=lambda path: to_main_axes(read_scene(path))):
    for half, files in HALVES.items():
        scenes = {path: read(path) for path in files}
        labels_table(half, scenes)
        storeys_table(half, scenes)
    round_trip_table(scenes)


if __name__ == "__main__":
    main()
