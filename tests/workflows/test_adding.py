import shutil
import zipfile

import pytest
import trimesh
from PIL import Image

import parti
from parti.images import quick


def names(study):
    return [design.name for design in study.designs.all()]


def test_the_same_thing_twice_is_one_design_and_namesakes_are_two(study, tmp_path, picture, monkeypatch):
    first, second = picture(tmp_path / "a" / "roof.png", 1), picture(tmp_path / "b" / "roof.png", 2)
    assert len(parti.add(study, [first, second]).new) == 2
    monkeypatch.setattr(quick, "measure", lambda *_: pytest.fail("measured twice"))
    again = parti.add(study, [second, first, shutil.copy(first, tmp_path / "copy.png")])
    assert (again.new, len(again.repeated), names(study)) == ([], 3, ["roof", "roof (2)"])
    assert "brightness" in study.designs.all()[1].measures


def test_a_new_version_of_the_measures_is_computed_once(study, tmp_path, picture, monkeypatch):
    parti.add(study, picture(tmp_path / "a.png"))
    monkeypatch.setattr(quick, "VERSION", quick.VERSION + 1)
    assert [parti.measure(study).quick, parti.measure(study).quick] == [1, 0]


def test_bad_files_are_named_and_good_ones_kept(parti, tmp_path, picture):
    picture(tmp_path / "in" / "good.png")
    whole = picture(tmp_path / "in" / "cut.jpg", 1).read_bytes()
    (tmp_path / "in" / "cut.jpg").write_bytes(whole[:900])
    Image.new("RGB", (4, 4)).save(tmp_path / "in" / "tiny.png")
    for name in ("house.skp", "house2.rvt", "plan.dwg", "board.pdf"):
        (tmp_path / "in" / name).write_bytes(b"\0" * 64)
    message = parti("add", tmp_path / "s", tmp_path / "in", tmp_path / "absent.png", status=1).stderr
    for name in ("cut.jpg", "tiny.png", "house.skp", "house2.rvt", "plan.dwg", "board.pdf", "absent.png"):
        assert name in message
    assert "export" in message.lower()
    assert [design["name"] for design in parti("list", tmp_path / "s", "--json")] == ["good"]
    assert len(list((tmp_path / "s" / "files").glob("*/*"))) == 1


def test_a_pdf_and_a_subfolder_each_make_one_design_with_several_pictures(study, tmp_path, picture):
    pages = [Image.open(picture(tmp_path / f"page{seed}.png", seed)) for seed in range(3)]
    for seed, name in enumerate(["board 10.png", "board 2.png"], 5):
        picture(tmp_path / "entries" / "Team B" / name, seed)
    pages[0].save(tmp_path / "entries" / "Team A.pdf", save_all=True, append_images=pages[1:])
    parti.add(study, tmp_path / "entries")
    board, folder = parti.list_designs(study)
    assert (board.name, len(board.pictures), [file.suffix for file in board.files]) == ("Team A", 3, [".pdf"])
    assert folder.name == "Team B"
    assert folder.picture.read_bytes() == (tmp_path / "entries" / "Team B" / "board 2.png").read_bytes()
    assert parti.add(study, shutil.make_archive(tmp_path / "z", "zip", tmp_path, "entries")).new == []


def test_folders_that_only_sort_files_are_not_designs(study, tmp_path, picture):
    for seed, name in enumerate(["renders/a.png", "renders/b.png", "photos/c.png", "__MACOSX/._a.png"]):
        picture(tmp_path / "in" / name, seed)
    parti.add(study, tmp_path / "in")
    assert sorted(names(study)) == ["a", "b", "c"]


def test_a_model_is_pictured_unless_it_has_a_picture(study, tmp_path, picture):
    own = picture(tmp_path / "in" / "ball.png")
    trimesh.creation.icosphere().export(tmp_path / "in" / "ball.stl")
    trimesh.creation.cone(1, 2).export(tmp_path / "in" / "cone.obj")
    assert parti.add(study, tmp_path / "in").problems == []
    ball, cone = study.designs.all()
    assert study.path(ball.pictures[0]).read_bytes() == own.read_bytes()
    assert cone.measures["contrast"] > 0
    assert len(trimesh.load_mesh(study.path(cone.model)).faces) > 0


def test_a_table_names_its_rows_and_keeps_those_without_a_picture(study, tmp_path, picture, caplog):
    picture(tmp_path / "in" / "img" / "First One.PNG", 1)
    picture(tmp_path / "in" / "second.png", 2)
    (tmp_path / "in" / "data.csv").write_text(
        "IN:Ratio;in:Facing;out:Depth;img\n"
        "30%;South;0,5;https://example.org/x/first%20one.png?raw=1\n"
        "40%;East;1,5;C:\\Users\\me\\second.png\n"
        "50%;East;2,5;gone.png\n"
        "60%;East;;\n"
    )
    assert parti.add(study, tmp_path / "in").problems == []
    designs = study.designs.all()
    assert [(d.name, len(d.pictures)) for d in designs] == [
        ("first one", 1),
        ("second", 1),
        ("gone", 0),
        ("4", 0),
    ]
    assert (designs[0].parameters, designs[0].measures["Depth"]) == ({"Ratio": 30, "Facing": "South"}, 0.5)
    assert "missing for 1 of 4 rows" in caplog.text
    picture(tmp_path / "in" / "gone.png", 3)
    assert parti.add(study, tmp_path / "in" / "data.csv").new == []
    assert study.designs.all()[2].pictures


def test_rows_of_different_tables_are_not_mixed_up(study, tmp_path):
    for number, text in enumerate(["in:a\n1\n1\n", "in:b\n1\n", "in:a\n2\n"]):
        (tmp_path / f"{number}.csv").write_text(text)
        parti.add(study, [tmp_path / f"{number}.csv"] * 2)
    assert [design.parameters for design in study.designs.all()] == [{"a": 1}, {"a": 1}, {"b": 1}, {"a": 2}]


def test_a_zip_or_table_cannot_reach_outside(study, tmp_path, picture):
    private = picture(tmp_path / "private.png", 9)
    (tmp_path / "secret.txt").write_text("password")
    with zipfile.ZipFile(tmp_path / "evil.zip", "w") as archive:
        archive.write(picture(tmp_path / "fine.png"), "fine.png")
        archive.writestr("../../../escaped.png", private.read_bytes())
        archive.writestr(
            "data.csv", f"name,in:x,img\n../../x,1,fine.png\nb,2,{private}\nc,3,../../../../private.png\n"
        )
    (tmp_path / "local.csv").write_text("name,in:x,img,threeD\nd,4,secret.txt,secret.txt\n")
    problems = parti.add(study, [tmp_path / "evil.zip", tmp_path / "local.csv"]).problems
    assert "leads outside" in str(problems[0])
    assert [len(design.stored) for design in study.designs.all()] == [1, 0, 0, 0]
    parti.export(study, tmp_path / "out")
    assert not list(tmp_path.parent.rglob("escaped.png")) and not list(tmp_path.parent.glob("x.png"))


def test_a_zip_bomb_is_refused(study, tmp_path):
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.png", bytes(60_000_000))
    assert "would unpack to" in str(parti.add(study, tmp_path / "bomb.zip").problems[0])


@pytest.mark.parametrize(
    ("folder", "count", "parameters", "models"), [("aia-building", 149, 9, 3), ("daylight-factor", 225, 4, 0)]
)
def test_real_studies_open_and_survive_an_export(study, data, tmp_path, folder, count, parameters, models):
    assert parti.add(study, data / "design-explorer" / folder).problems == []
    designs = study.designs.all()
    assert [len(design.parameters) for design in designs if design.pictures] == [parameters] * count
    assert sum(design.model is not None for design in designs) == models
    parti.export(study, tmp_path / "out")
    assert parti.add(study, tmp_path / "out").new == []
    with parti.Study(tmp_path / "copy", create=True) as copy:
        parti.add(copy, tmp_path / "out")
        assert copy.designs.all() == designs


def test_an_export_keeps_generated_designs_whole_and_overwrites_nothing(study, tmp_path):
    parti.generate(study, "frames", 2)
    parti.export(study, tmp_path / "out")
    with parti.Study(tmp_path / "copy", create=True) as copy:
        parti.add(copy, tmp_path / "out")
        assert copy.designs.all() == study.designs.all()
    with parti.Study(tmp_path / "models", create=True) as models:
        assert len(parti.add(models, tmp_path / "out" / "frames-001.json").new) == 1
    with pytest.raises(parti.PartiError, match="not empty"):
        parti.export(study, tmp_path)
