import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

import parti
from parti import PartiError, Study
from parti.study.records import Draft

PICK_FOR_EVER = """
import sys, parti
study = parti.Study(sys.argv[1])
while True:
    ballot = parti.next_ballot(study, "a")
    parti.answer(study, "a", ballot.id, ballot.shown[:1])
    print(ballot.id, flush=True)
"""


def test_an_acknowledged_pick_survives_a_kill(tabled):
    with subprocess.Popen(
        [sys.executable, "-c", PICK_FOR_EVER, tabled.folder], stdout=subprocess.PIPE
    ) as picker:
        acknowledged = [int(picker.stdout.readline()) for _ in range(8)]
        picker.kill()
    with Study(tabled.folder) as reopened:
        assert set(acknowledged) <= {pick.id for pick in reopened.votes.picks()}


def test_a_study_can_be_zipped_and_opened_elsewhere(tmp_path, picture):
    with Study(tmp_path / "first", create=True) as study:
        parti.add(study, picture(tmp_path / "a.png"))
    shutil.unpack_archive(shutil.make_archive(tmp_path / "z", "zip", tmp_path / "first"), tmp_path / "second")
    shutil.rmtree(tmp_path / "first")
    with Study(tmp_path / "second") as moved:
        (design,) = parti.list_designs(moved)
    assert design.picture.read_bytes() == (tmp_path / "a.png").read_bytes()


def test_a_newer_or_damaged_study_is_refused_and_left_alone(tmp_path):
    Study(tmp_path, create=True).close()
    with closing(sqlite3.connect(tmp_path / "study.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(PartiError, match="newer Parti"):
        Study(tmp_path)
    (tmp_path / "study.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(PartiError, match="cannot be used"):
        Study(tmp_path, create=True)
    assert (tmp_path / "study.sqlite").read_bytes() == b"not a database" * 100


def test_each_opening_sees_the_changes_of_another(study):
    with Study(study.folder) as other:
        assert study.designs.all() == []
        design_id, _ = other.designs.add(Draft("a", parameters={"x": 1.0}))
        assert [design.name for design in study.designs.all()] == ["a"]
        other.designs.add(Draft("a", parameters={"x": 1.0}, measures={"y": 2.0}))
        assert [design.measures for design in study.designs.all()] == [{"y": 2.0}]
        other.designs.remove(design_id)
        assert study.designs.all() == []


def test_jurors_picking_at_once_lose_nothing(tabled):
    def pick(juror):
        for _ in range(3):
            ballot = parti.next_ballot(tabled, juror)
            parti.answer(tabled, juror, ballot.id, [max(ballot.shown)])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(pick, [f"juror {number}" for number in range(8)]))
    assert len(tabled.votes.picks()) == 24


@pytest.mark.parametrize("path", ["../x.png", "/etc/passwd", "study.sqlite", "files/../study.sqlite"])
def test_only_stored_files_can_be_reached(study, path):
    with pytest.raises(PartiError):
        study.path(path)


def test_a_read_only_study_can_be_read(tabled, monkeypatch):
    tabled.close()
    monkeypatch.setattr("os.access", lambda *_: False)  # permissions do not bind an administrator
    with Study(tabled.folder) as study:
        assert len(parti.rank(study)) == 60
        assert not list(study.folder.glob("*-wal"))
        with pytest.raises(PartiError, match="readonly"):
            study.jury.add_juror("a")
