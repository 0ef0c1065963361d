"""Garden scenes: what the camera sees is checked on label maps."""

import io
from dataclasses import replace

import numpy as np
import pytest
import shapely
import trimesh
from PIL import Image

from parti.errors import PartiError
from parti.gardens import twins
from parti.gardens.brief.record import Brief, Relation
from parti.gardens.generator import SUFFIXES, GardenGenerator, garden_of
from parti.gardens.scenery import outputs, rocks
from parti.gardens.scenery.inspection import Inspector
from parti.gardens.scenery.layout import plan_of
from parti.gardens.scenery.parameters import PARAMETERS
from parti.gardens.scenery.programme import programme_of
from parti.gardens.scenery.solids import mesh, post
from parti.gardens.scenery.wishes import Wishes, setting_of
from parti.geometry.scene import Scene
from parti.render.tracing import Stage, maps
from parti.workflows.gardens_brief import read

GARDENS = GardenGenerator()
SIZE = (384, 256)
WATERS = {"pond", "stream", "waterfall", "lotus", "koi", "zigzag_bridge", "arch_bridge", "covered_bridge"}


def built(seed=0, fixed=(), **brief):
    """In one season, so that the plants are grown once."""
    setting = setting_of(Brief(**{"season": "summer", **brief}))
    garden = garden_of(GARDENS.sample(np.random.default_rng(seed), dict(fixed), setting), seed, setting)
    return garden, maps(garden.stage, garden.plan.view, SIZE)


def pixels(seen, label):
    return np.argwhere(seen.labels == seen.names.index(label))


@pytest.mark.parametrize(
    ("category", "wanted", "unwanted", "viewpoint"),
    [
        ("ting_hexagonal", "lotus willow zigzag_bridge koi", "white_wall people", None),
        ("hall_hip_gable", "terrace arch_bridge lantern people", "willow corridor", "frontal"),
        ("xuan_studio", "bamboo banana taihu_rock moon_gate lattice_window paving", "water", None),
        ("ting_round", "hill pine waterfall rockery", "bridge", "across_water"),
        ("fang_boat", "covered_bridge corridor island maple", "lotus rockery", "aerial"),
        ("tower_hard_gable", "stream pagoda yellow_stone bench_rail", "pond bamboo", "three_quarter"),
    ],
)
def test_the_picture_shows_what_is_wanted_and_the_garden_lacks_what_is_ruled_out(
    category, wanted, unwanted, viewpoint
):
    wanted, unwanted = tuple(wanted.split()), tuple(unwanted.split())
    garden, seen = built(category=category, wanted=wanted, unwanted=unwanted, viewpoint=viewpoint)
    assert [id for id in wanted if seen.share(id) < 0.0002] == []
    families = {"water": WATERS, "bridge": {id for id in WATERS if "bridge" in id}}
    assert {label for id in unwanted for label in families.get(id, {id})}.isdisjoint(garden.stage.labels)
    assert seen.share("building") > 0.015 and garden.notes == []
    assert seen.share("ground") < 0.08, "bare ground"
    if viewpoint != "aerial":
        horizon = int(garden.plan.view.project([(0, 1e6, garden.plan.view.eye[2])], SIZE)[0, 1])
        assert np.isinf(seen.depth[horizon - 1]).mean() < 0.02, "an empty horizon"


def test_no_trees_covers_the_species_that_a_brief_cannot_name():
    unwanted = read("a hexagonal two-storey tower, no trees").unwanted
    garden, _ = built(category="tower_polygonal", sides=6, unwanted=unwanted)
    assert {"camphor", "elm", "ginkgo", *unwanted}.isdisjoint(garden.stage.labels)
    assert "shrub" in garden.stage.labels and garden.plan.focus.size.sides == 6


def test_a_moon_gate_frames_the_building():
    _, seen = built(category="ting_square", composition=("framed_view",))
    gate, building = pixels(seen, "moon_gate"), pixels(seen, "building")
    assert (gate.min(axis=0) < building.min(axis=0)).all() and (building.max(axis=0) < gate.max(axis=0)).all()
    assert len(building) > 0.02 * seen.labels.size


def test_from_inside_the_building_frames_a_second():
    _, seen = built(category="xie_waterside", viewpoint="from_inside")
    assert 0.15 < seen.share("building") < 0.7 and seen.share("second_building") > 0.003
    assert np.median(seen.depth[tuple(pixels(seen, "building").T)]) < 6


@pytest.mark.parametrize(("relation", "sign"), [("left_of", -1), ("right_of", 1)])
def test_things_stand_where_the_brief_puts_them(relation, sign):
    relations = (Relation("second", relation, "building"), Relation("banana", relation, "building"))
    _, seen = built(category="ting_square", second="xuan_open", wanted=("banana",), relations=relations)
    middle = pixels(seen, "building")[:, 1].mean()
    assert sign * (pixels(seen, "second_building")[:, 1].mean() - middle) > 40
    assert (sign * (pixels(seen, "banana")[:, 1] - middle) > 0).sum() > 50


def test_the_inspection_reports_a_hidden_building_and_a_missing_element():
    wishes = Wishes.of(Brief(category="ting_square", wanted=("koi",), viewpoint="frontal"))
    plan = plan_of(programme_of({}, wishes), 0)
    block = mesh([post((0, 0), 4, 0, 6)], "plaster", "building")
    screen = mesh([post((-2, -5), 4, 0, 9)], "plaster", "white_wall")
    found = Inspector(plan, Scene([block])).inspect(Stage(Scene([block, screen])))
    assert found.visible == pytest.approx(0.5, abs=0.04)
    assert "of the building is in view" in found.faults[0] and "koi" in found.faults[1]


@pytest.mark.parametrize("category", twins.CATEGORIES)
def test_every_building_is_in_the_frame_within_its_wall_and_on_land_or_water_as_it_needs(category):
    wishes = Wishes.of(Brief(category=category, wanted=("pond",)))
    for seed, viewpoint in enumerate(("eye_level", "frontal", "low_angle", "aerial", "distant")):
        values = GARDENS.sample(
            np.random.default_rng(seed), {"viewpoint": viewpoint}, setting_of(wishes.brief)
        )
        plan = plan_of(programme_of(values, wishes), seed)
        focus, wall = plan.focus, shapely.polygons(plan.boundary)
        corners = np.c_[focus.outline, np.full(len(focus.outline), focus.at[2])]
        seen = plan.view.project([*corners, (0, 0, focus.at[2] + focus.size.height)], SIZE)
        assert ((seen[:, :2] > 0) & (seen[:, :2] < SIZE)).all()
        assert wall.is_valid and wall.contains(focus.footprint)
        afloat = (plan.clearing & focus.footprint).area / focus.footprint.area
        assert afloat < 0.01 if focus.size.shore is None else afloat > 0.15


def test_variations_keep_what_the_brief_states_and_move_with_the_strength():
    brief = Brief(category="hall_hip_gable", bays=5, season="autumn", light="dusk", unwanted=("bridge",))
    setting, rng = setting_of(brief), np.random.default_rng(0)
    start = GARDENS.sample(rng, {}, setting)
    assert list(start) == [parameter.name for parameter in PARAMETERS]
    assert GARDENS.vary(start, 0, rng, setting) == start
    changes = {}
    for strength in (0.2, 1):
        varied = [GARDENS.vary(start, strength, rng, setting) for _ in range(20)]
        kept = {
            tuple(one[name] for name in ("category", "bays", "season", "light", "crossing")) for one in varied
        }
        assert kept == {("hall_hip_gable", 5, "autumn", "dusk", "none")}
        changes[strength] = sum(abs(one["turn"] - start["turn"]) for one in varied)
    assert changes[1] > 2 * changes[0.2]


def test_an_ambiguous_brief_gives_each_building_that_fits():
    brief = Brief(candidates=("ting_square", "ting_round", "xie_waterside"))
    rng = np.random.default_rng(0)
    for each, count in ((brief, 3), (replace(brief, unwanted=("water",)), 2)):
        drawn = {GARDENS.sample(rng, {}, setting_of(each))["category"] for _ in range(30)}
        assert drawn == set(brief.candidates[:count])


def test_a_boat_keeps_its_water_and_says_so():
    programme = programme_of({}, Wishes.of(Brief(category="fang_boat", unwanted=("water",))))
    assert programme.has("pond") and "pond is kept" in programme.notes[0]


def test_measures_are_those_declared_and_a_bad_setting_is_refused():
    measured = GARDENS.measure({"category": "tower_multi_eave"}, 0, "")
    assert list(measured) == [measure.name for measure in GARDENS.measures] and measured["eave_count"] == 2
    for setting in ("a pavilion", "[1]"):
        with pytest.raises(PartiError, match="must be a brief"):
            GARDENS.measure({}, 0, setting)


def test_a_standing_taihu_rock_is_one_closed_and_pierced_piece():
    for variant in range(2):
        rock = rocks.peak(variant)
        solid = trimesh.Trimesh(rock.vertices, rock.faces, process=False)
        assert solid.is_watertight and solid.euler_number <= -2


def test_generate_draw_and_export_give_the_same_garden(parti, tmp_path, monkeypatch):
    monkeypatch.setattr(outputs, "WIDTH", 96)
    text, study = "夏日荷花池边的六角亭，不要桥", tmp_path / "园"
    parti("gardens", "generate", study, text, "-n", 1, "--seed", 3)
    assert "already had 1" in parti("gardens", "generate", study, text, "-n", 1, "--seed", 3).output
    (design,) = parti("list", study, "--json")
    assert (design["parameters"]["category"], design["parameters"]["crossing"]) == ("ting_hexagonal", "none")

    parti("gardens", "draw", text, "--seed", 3, "--width", 96, "-o", tmp_path / "drawn")
    parti("gardens", "draw", "圆亭", "--seed", 3, "--only", "drawing", "-o", tmp_path / "drawn")
    assert len(list((tmp_path / "drawn").iterdir())) == len(SUFFIXES) + 1
    (model,) = (tmp_path / "drawn").glob("garden-3-*.glb")
    files = {suffix: model.with_suffix(suffix).read_bytes() for suffix in SUFFIXES}
    pictures = {
        suffix: Image.open(io.BytesIO(data)) for suffix, data in files.items() if suffix.endswith("png")
    }
    assert all(np.std(picture) > 10 for picture in pictures.values())
    assert np.array_equal(pictures[".png"].convert("RGB"), Image.open(design["picture"]).convert("RGB"))
    assert b"<svg" in files[".svg"] and b"lotus" in files[".glb"] and files[".glb"].startswith(b"glTF")

    labels = ("gardens", "export", study, design["name"], "--only", "labels", "--width", 96, "-o", tmp_path)
    parti(*labels)
    assert (tmp_path / "gardens-3-001.labels.png").read_bytes() == files[".labels.png"]
    parti(*labels, "--set", "viewpoint=aerial")
    assert (tmp_path / "gardens-3-001-viewpoint=aerial.labels.png").read_bytes() != files[".labels.png"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a glass office tower with a car park"], "not about a Jiangnan garden"),
        (["  "], "empty"),
        (["a round pavilion", "--set", "season=monsoon"], "season"),
        (["a round pavilion", "-n", "0"], "-n"),
    ],
)
def test_what_cannot_be_built_is_refused_and_leaves_no_study(parti, tmp_path, arguments, message):
    status = 2 if "-n" in arguments else 1
    assert message in parti("gardens", "generate", tmp_path / "study", *arguments, status=status).output
    assert not (tmp_path / "study").exists()


def test_a_single_eave_and_open_sides_are_kept_in_every_variation():
    setting = setting_of(Brief(category="ting_hexagonal", modifiers=("single_eave", "open_sided")))
    drawn = [GARDENS.sample(np.random.default_rng(seed), {}, setting) for seed in range(20)]
    assert {(one["eaves"], one["sides"]) for one in drawn} == {("single", "open")}
