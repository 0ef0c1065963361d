"""Folders, tables and votes as they really arrive."""

import io
import json
import os
import shutil
import sys
import zipfile

import pytest
import trimesh
from PIL import Image

import parti
from parti.study.store import content_digest
from parti.workflows import rounds
from parti.workflows.adding.dropped import add_dropped
from parti.workflows.names import Names
from parti.workflows.vote_files import picks_log


def pictures(study):
    return {design.name: len(design.pictures) for design in study.designs.all()}


def written(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def test_a_cut_png_does_not_stop_the_batch(study, tmp_path, picture):
    cut = picture(tmp_path / "in" / "a.png")
    cut.write_bytes(cut.read_bytes()[:200])
    picture(tmp_path / "in" / "b.png", 1)
    assert "a.png" in str(parti.add(study, tmp_path / "in").problems[0])
    assert pictures(study) == {"b": 1}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_file_name_that_is_not_utf8(study, tmp_path, picture):
    picture(tmp_path / "in" / os.fsdecode(b"Gr\xfcn.png"))
    assert len(parti.add(study, tmp_path / "in").new) == 1


def test_textures_and_buffers_are_not_designs(study, tmp_path, picture):
    folder = tmp_path / "in"
    written(folder / "house.obj", "mtllib house.mtl\n" + trimesh.creation.cone(1, 2).export(file_type="obj"))
    written(folder / "house.mtl", "newmtl a\nmap_Kd -s 1 1 1 maps\\Red brick.jpg\nbump C:\\mine\\house.png\n")
    picture(folder / "maps" / "red brick.jpg", 1)
    picture(folder / "house.png", 2)
    picture(folder / "view.png", 3)
    for name, data in trimesh.exchange.gltf.export_gltf(trimesh.creation.icosphere()).items():
        (folder / name).write_bytes(data)
    assert parti.add(study, folder).problems == []
    assert pictures(study) == {"house": 1, "model": 1, "view": 1}
    assert study.path(study.designs.all()[0].pictures[0]).read_bytes() != (folder / "house.png").read_bytes()
    shutil.rmtree(folder / "maps")
    again = add_dropped(study, folder)
    assert (again.new, again.problems) == ([], [])


def test_a_folder_can_be_its_own_study(tmp_path, picture):
    picture(tmp_path / "a.png")
    with parti.Study(tmp_path, create=True) as study:
        assert [len(parti.add(study, tmp_path).repeated) for _ in range(2)] == [0, 1]


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["Grünfläche", "Süd"], "cp850"),
        (["Façade", "Été"], "cp850"),
        (["拙政园", "效果一"], "gbk"),
        (["Süd", "园"], "utf-8"),
    ],
)
def test_a_zip_from_windows_or_macos(study, tmp_path, picture, names, encoding):
    raw = [name.encode(encoding) for name in names]
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("inner\\", b"")
        for seed, name in enumerate(raw):
            archive.writestr(
                f"inner\\{'QZ'[seed] * len(name)}.png", picture(tmp_path / "p.png", seed).read_bytes()
            )
    data = buffer.getvalue()
    for letter, name in zip((b"Q", b"Z"), raw, strict=True):
        data = data.replace(letter * len(name) + b".png", name + b".png")
    (tmp_path / "a.zip").write_bytes(data)
    assert parti.add(study, tmp_path / "a.zip").problems == []
    assert set(pictures(study)) == set(names)


def test_camera_file_names_are_not_taken_for_headings(study, tmp_path, picture):
    for seed in range(3):
        picture(tmp_path / "in" / f"IMG_000{seed}.JPG", seed)
    written(tmp_path / "in" / "notes.csv", "file,score\nIMG_0000.JPG,1\nIMG_0001.JPG,2\n")
    parti.add(study, tmp_path / "in")
    assert list(pictures(study)) == ["IMG_0000", "IMG_0001", "IMG_0002"]


def test_a_table_without_a_picture_column_hides_no_entry(study, tmp_path, picture):
    folder = tmp_path / "in"
    for seed, name in enumerate(["A.png", "B/1.png", "B/2.png", "D.png"]):
        picture(folder / name, seed)
    Image.open(picture(tmp_path / "page.png", 9)).save(folder / "C.pdf")
    written(folder / "costs.csv", "name,out:cost\nA,1\nB,2\nC,3\n")
    parti.add(study, folder)
    assert pictures(study) == {"A": 1, "B": 2, "C": 1, "D": 1}
    assert [design.measures.get("cost") for design in study.designs.all()] == [1, 2, 3, None]


def test_a_missing_picture_is_not_borrowed_from_another_folder(study, tmp_path, picture, caplog):
    for seed, name in enumerate(["north/1.png", "north/2.png", "south/2.png"]):
        picture(tmp_path / "in" / name, seed)
    written(tmp_path / "in" / "data.csv", "name,img\na,south/1.png\nb,C:\\old\\North\\2.png\n")
    parti.add(study, tmp_path / "in")
    assert pictures(study) == {"a": 0, "b": 1} and "missing for 1 of 2" in caplog.text


def test_numbering_namesakes_takes_no_other_rows_name(study, tmp_path):
    table = written(tmp_path / "t.csv", "name,in:x\na,1\na,2\na (2),3\n")
    assert [len(parti.add(study, table).new) for _ in range(2)] == [3, 0]
    assert {d.name: d.parameters["x"] for d in study.designs.all()} == {"a": 1, "a (3)": 2, "a (2)": 3}


def test_unnamed_rows_of_two_tables_stay_apart_though_one_value_agrees(study, tmp_path):
    parti.add(study, [written(tmp_path / f"{other}.csv", f"in:a,in:{other}\n1,2\n") for other in "bc"])
    assert study.designs.count == 2


def test_a_column_cannot_change_its_unit(study, tmp_path):
    tables = [written(tmp_path / f"{unit}.csv", f"name,out:steel\n{unit}1,5{unit}\n") for unit in ("kg", "t")]
    assert "is in t, but the study has it in kg" in str(parti.add(study, tables).problems[0])


def test_an_export_with_awkward_names_reads_back_the_same(study, tmp_path, picture, caplog):
    names = ["base", "7", "007", "Roof", "roof", "CON", "=1+1", "a/b", "a_b", "data", "n/a", "园", "Average"]
    lines = [f"{name},{number**2},#FF00{number:02},{number}.png" for number, name in enumerate(names)]
    for number in range(len(names)):
        picture(tmp_path / "in" / f"{number}.png", number)
    Image.open(tmp_path / "in" / "0.png").save(tmp_path / "board.pdf")
    trimesh.creation.cone(1, 2).export(tmp_path / "cone.stl")
    table = written(tmp_path / "in" / "data.csv", "\n".join(["name,in:x,in:colour,img", *lines]))
    parti.add(study, [tmp_path / "cone.stl", table, tmp_path / "board.pdf"])
    assert study.designs.all()[0].parameters == {"x": 0, "colour": "#FF0000"}
    assert list(pictures(study)) == [*names, "cone", "board"]
    parti.export(study, tmp_path / "out")
    with parti.Study(tmp_path / "copy", create=True) as copy, caplog.at_level("INFO"):
        assert parti.add(copy, tmp_path / "out").problems == []
        assert copy.designs.all() == study.designs.all()
    assert "Left out" not in caplog.text


def test_a_manifest_brings_in_only_pictures_and_models(study, tmp_path):
    digest = content_digest(written(tmp_path / "in" / "a.html", "<script>").read_bytes())
    record = {"origin": {}, "files": [["a.html", f"files/{digest[:2]}/{digest}.html"]], "model": None}
    written(tmp_path / "in" / "parti.json", json.dumps({"version": 1, "designs": {"a": record}}))
    written(tmp_path / "in" / "data.csv", "name,in:x\na,1\n")
    parti.add(study, tmp_path / "in")
    assert study.designs.all()[0].stored == []


def test_a_file_name_finds_its_own_design(study, tmp_path, picture):
    files = ["roof.jpg", "roof.png", "a/plan.png", "b/plan.png"]
    parti.add(study, [picture(tmp_path / name, seed) for seed, name in enumerate(files)])
    assert list(map(Names(study).id_of, ["roof", "ROOF.png", "roof.jpg", "plan (2)"])) == [1, 2, 1, 4]
    with pytest.raises(parti.PartiError, match="could be any"):
        Names(study).id_of("b/plan.png")


def test_a_ballot_of_copies_is_left_out_of_the_log(study, tmp_path, picture):
    parti.add(study, [picture(tmp_path / f"{name}.png", name == "c") for name in "abc"])
    assert (
        parti.import_picks(study, written(tmp_path / "p.csv", "juror,shown,picked\nj,a|b,a\nj,b|c,b")).new
        == 1
    )
    (tmp_path / "log.csv").write_bytes(picks_log(study))
    assert parti.import_picks(study, tmp_path / "log.csv").repeated == 1


def test_a_round_answered_in_the_studio_and_in_a_file_counts_once(tabled, tmp_path):
    round_ = rounds.open_round(tabled, design_ids=range(1, 13), showings=2)
    plan = rounds.remaining_ballots(tabled, round_, "a")
    rows = [f"a,{'|'.join(f'd{id_ - 1}' for id_ in shown)},d{shown[0] - 1},{round_.id}" for shown in plan]
    first = parti.next_ballot(tabled, "a")
    parti.answer(tabled, "a", first.id, first.shown[1:2])
    waiting = parti.next_ballot(tabled, "a")
    file = written(tmp_path / "p.csv", "\n".join(["juror,shown,picked,round", *rows]))
    assert [parti.import_picks(tabled, file).new for _ in range(2)] == [len(plan) - 1, 0]
    with pytest.raises(parti.PartiError, match="no longer open"):
        parti.answer(tabled, "a", waiting.id, [])
    assert {entry.shown for entry in rounds.results(tabled, round_.id)} == {2}


def test_undo_takes_back_the_last_pick_and_not_an_imported_one(tabled, tmp_path):
    parti.import_picks(
        tabled, written(tmp_path / "p.csv", "juror,shown,picked,time\na,d1|d2,d1,3/4/2020 9:00")
    )
    ballot = parti.next_ballot(tabled, "a")
    parti.answer(tabled, "a", ballot.id, ballot.shown[:1])
    before = tabled.votes.revision
    assert parti.undo(tabled, "a").id == ballot.id
    parti.answer(tabled, "a", ballot.id, ballot.shown[1:2])
    assert tabled.votes.revision != before


def test_a_tie_for_the_shortlist_is_decided_by_lot(tabled, caplog):
    round_ = rounds.open_round(tabled)
    ballot = parti.next_ballot(tabled, "a")
    parti.answer(tabled, "a", ballot.id, ballot.shown[:1])
    shortlisted = set(rounds.shortlist(tabled, round_.id, 10).designs)
    assert len(shortlisted - set(range(1, 17))) > 3 and "by lot" in caplog.text


def test_a_picture_that_comes_after_its_model_joins_the_design(study, tmp_path, picture):
    table = written(tmp_path / "data.csv", "in:x,img,threeD\n1,a.png,a.stl\n")
    trimesh.creation.cone(1, 2).export(tmp_path / "a.stl")
    parti.add(study, table)
    picture(tmp_path / "a.png")
    assert parti.add(study, table).new == []
    assert pictures(study) == {"a": 2}


def test_adding_a_board_again_restores_its_lost_pages(study, tmp_path, picture):
    Image.open(picture(tmp_path / "page.png")).save(tmp_path / "board.pdf")
    parti.add(study, tmp_path / "board.pdf")
    (page := parti.list_designs(study)[0].picture).unlink()
    assert parti.add(study, tmp_path / "board.pdf").new == [] and page.is_file()
