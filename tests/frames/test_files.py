import json

import ezdxf
import numpy as np
import pytest
import rhino3dm

from parti.errors import PartiError
from parti.formats.tables import read_table
from parti.frames import tubes
from parti.frames.exports import export_structure
from parti.frames.frame import COLUMNS, LAYERS
from parti.frames.generator import FrameGenerator, structure_of
from parti.frames.measures import measure_structure
from parti.frames.own import read_frame
from parti.frames.site_files import read_outline, read_places, read_site

SMALL = {"cells_x": 4, "cells_y": 4, "base": "dome", "south_arch": 0.1, "column_inset": 0.2}
FLAT = structure_of({}).frame
FLAT_ROOF = FLAT.joints[FLAT.ends[FLAT.layers != COLUMNS]]
SQUARE = [(0, 0), (20, 0), (20, 12.5), (0, 12.5)]


def write_obj(path, segments):
    points = "".join(f"v {x} {y} {z}\n" for x, y, z in np.reshape(segments, (-1, 3)))
    path.write_text(points + "".join(f"l {2 * n + 1} {2 * n + 2}\n" for n in range(len(segments))))
    return path


def write_dxf(path, layers, unit=6):
    document = ezdxf.new(units=unit)
    for layer, segments in layers.items():
        for start, end in segments:
            document.modelspace().add_line(start, end, {"layer": layer})
    document.saveas(path)
    return path


@pytest.mark.parametrize("suffix", [".dxf", ".3dm", ".json"])
def test_an_exported_frame_comes_back_the_same(tmp_path, suffix):
    structure, path = structure_of(SMALL), tmp_path / f"frame{suffix}"
    path.write_bytes(export_structure(structure, suffix))
    back = read_frame(path)
    assert measure_structure(back) == pytest.approx(measure_structure(structure))
    assert np.array_equal(np.bincount(back.frame.layers), np.bincount(structure.frame.layers))


@pytest.mark.parametrize("seed", range(8))
def test_bare_lines_are_told_apart(tmp_path, seed):
    structure = structure_of(FrameGenerator().sample(np.random.default_rng(seed), {}, ""))
    frame = structure.frame
    back = read_frame(write_obj(tmp_path / "lines.obj", frame.joints[frame.ends]), unit="m", up="z")
    assert np.array_equal(back.frame.layers, frame.layers)
    assert measure_structure(back) == pytest.approx(measure_structure(structure))


def test_a_single_layer_dome_is_all_roof(tmp_path):
    frame = structure_of({"grid": "triangular", "base": "dome", "base_rise": 0.4}).frame
    lines = frame.joints[frame.ends[frame.layers == LAYERS.index("top")]]
    edge = np.unique(lines[np.abs(lines[..., :2]).max(axis=2) > 4.999][:, :2], axis=0)
    back = read_frame(write_dxf(tmp_path / "dome.dxf", {"0": lines}), supports=edge)
    assert measure_structure(back)["covered_area"] == pytest.approx(100)


def test_two_way_trusses_with_posts(tmp_path):
    lines = [[(x, y, 3), (x, y, 4)] for x in range(0, 13, 2) for y in range(0, 13, 2)]
    for a in range(0, 13, 2):
        row = [[(a, 0, z), (a, 12, z)] for z in (3, 4)] + [
            [(a, b, 3), (a, b + 2, 4)] for b in range(0, 12, 2)
        ]
        lines += [*row, *np.array(row)[..., [1, 0, 2]]]
    lines += [[(x, y, 4), (x + 2, y + 2, 4)] for x in range(0, 12, 2) for y in range(0, 12, 2)]
    back = read_frame(write_obj(tmp_path / "trusses.obj", lines), unit="m", up="z")
    assert np.bincount(back.frame.layers).tolist() == [84 + 36, 84, 49 + 84]
    assert measure_structure(back)["covered_area"] == pytest.approx(144)


def test_an_untidy_drawing_in_millimetres(tmp_path, caplog):
    rng, top = np.random.default_rng(0), FLAT.joints[0, 2]
    chords = [[(a, -5, top), (a, 5, top)] for a in range(-5, 6)] + [
        [(-5, a, top), (5, a, top)] for a in range(-5, 6)
    ]
    rest = FLAT.joints[FLAT.ends[FLAT.layers != LAYERS.index("top")]]
    segments = 1000 * np.vstack([chords, rest, rest[:1, ::-1], [[(1, 1, 1), (1, 1, 1)]]])
    back = read_frame(
        write_dxf(tmp_path / "a.dxf", {"0": segments + rng.uniform(-0.4, 0.4, segments.shape)}, 4)
    )
    assert (len(back.frame.joints), len(back.frame.ends)) == (len(FLAT.joints), len(FLAT.ends))
    assert back.masses.sum() == pytest.approx(structure_of({}).masses.sum(), rel=0.01)
    assert "has zero length" in caplog.text
    assert "is a duplicate" in caplog.text


def test_the_ways_to_give_supports(tmp_path):
    def pins(layers, **options):
        frame = read_frame(write_dxf(tmp_path / "roof.dxf", {"0": FLAT_ROOF} | layers), **options).frame
        return sorted(map(tuple, frame.joints[frame.held[:, 2]].round(6).tolist()))

    corners = [(x, y, 2.4) for x in (-3.5, 3.5) for y in (-3.5, 3.5)]
    assert len(pins({})) == 36
    assert pins({}, supports=np.array(corners)[:, :2]) == corners
    assert pins({"Supports": [[(x, y, z), (x, y, 1)] for x, y, z in corners]}) == corners
    assert pins({"posts": [[(x, y, z), (x, y, 0)] for x, y, z in corners]}) == [
        (x, y, 0) for x, y, _ in corners
    ]
    with pytest.raises(PartiError, match=r"roof.dxf: .*mechanism: joint \d+ at \(5, 5, 4\)"):
        pins({"stray": [[(5, 5, 3), (5, 5, 4)]]})
    with pytest.raises(PartiError, match=r"bar from \(8, 8, 3\) to \(9, 8, 3\) is loose"):
        pins({"stray": [[(8, 8, 3), (9, 8, 3)]]})
    walls = [[(x, -4.5, 2.4), (x, 4.5, 2.4)] for x in (-4.5, 4.5)]
    assert pins({"supports": walls}) == [(x, y, 2.4) for x in (-4.5, 4.5) for y in np.arange(-4.5, 5)]


@pytest.mark.parametrize(("roof", "struts"), [("0", "Support columns"), ("Load-bearing", "0")])
def test_bars_on_a_layer_that_speaks_of_support_stay_bars(tmp_path, roof, struts):
    layers = {roof: FLAT_ROOF, struts: FLAT.joints[FLAT.ends[FLAT.layers == COLUMNS]]}
    back = read_frame(write_dxf(tmp_path / "a.dxf", layers))
    assert measure_structure(back) == pytest.approx(measure_structure(structure_of({})))


def test_a_unit_in_full_width_brackets(tmp_path):
    (tmp_path / "a.csv").write_text("x\uff08mm\uff09,y\uff08mm\uff09\n500,1250\n", "utf-8")
    assert read_places(tmp_path / "a.csv").tolist() == [[0.5, 1.25]]


def test_point_numbers_without_a_heading_are_not_taken_for_x(tmp_path):
    (tmp_path / "a.csv").write_text("1,0,0\n2,20,0\n3,20,12\n4,0,12\n")
    with pytest.raises(PartiError, match="x or the points' numbers"):
        read_places(tmp_path / "a.csv")
    (tmp_path / "a.csv").write_text("number,x,y\n1,0,0\n2,20,0\n3,20,12\n")
    assert read_places(tmp_path / "a.csv").tolist() == [[0, 0], [20, 0], [20, 12]]


def test_a_flat_drawing_is_called_flat(tmp_path):
    with pytest.raises(PartiError, match="lie in one plane"):
        read_frame(write_dxf(tmp_path / "a.dxf", {"0": FLAT.joints[FLAT.ends[FLAT.layers == 0]]}))


def test_json_with_y_up_is_stood_up(tmp_path):
    structure = structure_of(SMALL)
    model = json.loads(export_structure(structure, ".json"))
    model["joint"] = [[[x, z, -y], support] for (x, y, z), support in model["joint"]]
    model["force"] = [[joint, [x, z, -y]] for joint, (x, y, z) in model["force"]]
    (tmp_path / "a.json").write_text(json.dumps(model))
    back = read_frame(tmp_path / "a.json", up="y")
    assert back.frame.joints == pytest.approx(structure.frame.joints)
    assert back.forces == pytest.approx(structure.forces)


def test_a_planar_truss_is_stood_up_and_keeps_its_loads(data):
    structure = read_frame(data / "trusses" / "bar-10_output_0.json", unit="in")
    assert np.ptp(structure.frame.joints, axis=0) == pytest.approx([18.288, 0, 9.144])
    assert structure.loads.sum() == pytest.approx(-2e5 - 9.81 * 1.15 * structure.masses.sum())
    assert "steel" not in measure_structure(structure)


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n0,0\n20,0\n20,12.5\n0,12.5\n0,0\n",
        "0,0\n20,0\n20,12.5\n0,12.5\n",
        "Site plan\n\nPoint;Y;X\nA;0;0\nB;0;20\n\nC;12,5;20\nD;12,5;0\n",
        "X (mm)\tY (mm)\n0\t0\n0\t12500\n20000\t12500\n20000\t0\n",
        "x,y\n0m,0cm\n20m,0cm\n20m,1250cm\n0m,1250cm\n",
    ],
)
def test_outlines_in_tables(tmp_path, text):
    (path := tmp_path / "plan.csv").write_text(text)
    assert sorted(map(tuple, read_outline(path)[0].tolist())) == sorted(SQUARE)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n0,0\n20,12\n20,0\n0,12\n", "crosses itself"),
        ("x,y\n0,0\n20,0\n", "three corners"),
        ("x,y\n0,0\n20,\n20,9\n", "line 3"),
        ("a,b\n0,0\n20,0\n20,9\n", "needs columns x and y"),
        ("x,y\n0,0\n20000,0\n20000,9000\n", "20000 m across.*--unit"),
    ],
)
def test_bad_outlines_are_named(tmp_path, text, message):
    (path := tmp_path / "plan.csv").write_text(text)
    with pytest.raises(PartiError, match=message):
        read_outline(path)


def test_one_drawing_holds_an_outline_a_courtyard_and_columns(tmp_path):
    document, columns = ezdxf.new(units=6), [[2, 2], [2, 10], [18, 2], [18, 10]]
    document.modelspace().add_lwpolyline(SQUARE, close=True)
    document.modelspace().add_circle((10, 6), 2)
    for place in columns:
        document.modelspace().add_circle(place, 0.2, {"layer": "S-COLS"})
    document.saveas(path := tmp_path / "site.dxf")
    assert len(read_site(path, path).rings) == 2
    assert read_places(path).tolist() == columns
    (outside := tmp_path / "columns.csv").write_text("x,y\n2,2\n18,2\n18,30\n")
    with pytest.raises(PartiError, match=r"column at \(18, 30\) is 17.5 m outside"):
        read_site(path, outside)


def test_ifc_is_valid_and_its_members_lie_on_the_bars():
    import ifcopenshell.geom
    import ifcopenshell.validate

    structure = structure_of(SMALL | {"cells_x": 3, "cells_y": 3})
    content = export_structure(structure, ".ifc")
    assert content == export_structure(structure, ".ifc")
    model, log = ifcopenshell.file.from_string(content.decode()), ifcopenshell.validate.json_logger()
    ifcopenshell.validate.validate(model, log)
    assert (model.schema, log.statements) == ("IFC4", [])
    members, settings = model.by_type("IfcMember"), ifcopenshell.geom.settings()
    settings.set("use-world-coords", True)
    assert len(members) == len(structure.sizes)
    for member in members[::9]:
        bar, shape = int(member.Name.split()[1]), ifcopenshell.geom.create_shape(settings, member)
        start, end = structure.frame.joints[structure.frame.ends[bar]]
        offsets, axis = (
            np.reshape(shape.geometry.verts, (-1, 3)) - start,
            (end - start) / structure.lengths[bar],
        )
        radii, size = np.linalg.norm(np.cross(offsets, axis), axis=1), structure.sizes[bar]
        assert np.sort(offsets @ axis)[[0, -1]] == pytest.approx([0, structure.lengths[bar]], abs=1e-6)
        assert (2 * radii.max(), np.ptp(radii)) == pytest.approx((tubes.DIAMETERS[size], tubes.WALLS[size]))


def test_the_commands_from_end_to_end(parti, tmp_path):
    study, plan = tmp_path / "study", tmp_path / "plan.csv"
    plan.write_text("x,y\n0,0\n20,0\n20,12\n0,9\n")
    command = ("frames", "generate", study, "-n", 1, "--set", "base=Dome", "--outline", plan)
    parti(*command)
    assert "already had 1" in parti(*command).stdout
    (design,) = parti("list", study, "--json")
    assert design["parameters"]["base"] == "dome"
    assert [name.partition(".")[2] for name in design["files"] if "forces" in name]
    for suffix in ("dxf", "XLSX", "json"):
        parti("frames", "export", study, design["name"], "-o", tmp_path / f"roof.{suffix}")
    table, solved = (
        read_table(tmp_path / "roof.XLSX"),
        parti("frames", "solve", tmp_path / "roof.json", "--json"),
    )
    measures = design["measures"]
    assert sum(table.numbers(table.column("count"))) == len(solved["forces"])
    assert 1.15 * sum(table.numbers(table.column("mass_kg"))) == pytest.approx(
        measures["steel_mass"], rel=1e-3
    )
    sag = np.abs(solved["displacements"])[:, 2].max()
    assert sag / measures["span"] == pytest.approx(measures["deflection_over_span"], rel=1e-4)

    (tmp_path / "bad.json").write_text(json.dumps([1]))
    other = tmp_path / "other"
    assert (
        "bad.json"
        in parti("frames", "add", other, tmp_path / "bad.json", tmp_path / "roof.dxf", status=1).stderr
    )
    (own,) = parti("list", other, "--json")
    assert own["measures"]["steel"] == pytest.approx(measures["steel"])
    parti("frames", "export", other, "roof", "-o", tmp_path / "own.csv")
    assert read_table(tmp_path / "own.csv").text(2) == table.text(2)
    assert ".ifc" in parti("frames", "export", other, "roof", "-o", tmp_path / "a.dwg", status=1).stderr
    assert "plan.csv decides" in parti(*command, "--set", "width=9", status=1).stderr
    assert len(parti("frames", "parameters", "--json")) == len(design["parameters"])


@pytest.mark.parametrize("suffix", [".dxf", ".3dm"])
def test_points_mark_supports_and_columns(tmp_path, suffix):
    joints = np.unique(FLAT_ROOF.reshape(-1, 3), axis=0)
    marked = joints[joints[:, 2] == joints[:, 2].min()][[11, 18, 81, 88]]
    path = tmp_path / f"roof{suffix}"
    if suffix == ".dxf":
        drawing = ezdxf.new(units=4)
        for start, end in 1000 * FLAT_ROOF:
            drawing.modelspace().add_line(start, end)
        for layer, points in {"Supports": marked, "Notes": joints[:1]}.items():
            for point in 1000 * points:
                drawing.modelspace().add_point(point, {"layer": layer})
        drawing.saveas(path)
    else:
        model, attributes = rhino3dm.File3dm(), rhino3dm.ObjectAttributes()
        model.Layers.AddLayer("Frame", (0, 0, 0, 255))
        attributes.LayerIndex = model.Layers.AddLayer("Supports", (0, 0, 0, 255))
        for start, end in 1000 * FLAT_ROOF:
            model.Objects.AddLine(rhino3dm.Point3d(*start), rhino3dm.Point3d(*end))
        for point in 1000 * marked:
            model.Objects.Add(rhino3dm.Point(rhino3dm.Point3d(*point)), attributes)
        model.Write(str(path))
    frame = read_frame(path).frame
    assert np.unique(frame.joints[frame.held[:, 2]], axis=0) == pytest.approx(marked)
    assert read_places(path) == pytest.approx(marked[:, :2])
