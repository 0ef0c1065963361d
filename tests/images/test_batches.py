import json
import math

import pytest
from PIL import Image

from parti.compute.progress import listening
from parti.formats.tables import read_table
from parti.images import quick
from parti.workflows.images import measure_pictures


@pytest.fixture
def folder(tmp_path, facade):
    folder = tmp_path / "renders"
    (folder / "später").mkdir(parents=True)
    for name, windows in {"a10.png": 3, "a2.JPG": 8, "später/b.webp": 20}.items():
        facade(windows).save(folder / name)
    (folder / "._a2.JPG").write_bytes(b"left by macOS")
    (folder / "notes.txt").write_text("not a picture")
    return folder


@pytest.fixture
def measured(monkeypatch):
    calls, real = [], quick.measure
    monkeypatch.setattr(quick, "measure", lambda *given: calls.append(given) or real(*given))
    return calls


def test_a_folder_is_measured_in_natural_order(parti, folder):
    rows = parti("images", "measure", folder, folder / "a10.png", "--json")
    assert [row["path"] for row in rows] == [
        str(folder / name) for name in ("a2.JPG", "a10.png", "später/b.webp")
    ]
    assert list(rows[0]) == ["path", *(measure.name for measure in quick.MEASURES)]


def test_bad_files_are_named_and_good_ones_kept(parti, folder, tmp_path):
    (folder / "empty.png").touch()
    (folder / "also empty.png").touch()
    (folder / "cut.png").write_bytes((folder / "a10.png").read_bytes()[:400])
    Image.new("RGB", (8, 8)).save(folder / "icon.png")
    (tmp_path / "bare").mkdir()
    result = parti("images", "measure", folder, tmp_path / "gone.jpg", tmp_path / "bare", "--json", status=1)
    assert len(json.loads(result.stdout)) == 3
    for message in (
        "also empty.png: the file is empty",
        f"{folder / 'empty.png'}: the file is empty",
        "cut.png: the picture is damaged",
        "icon.png: 8 × 8 pixels is too small",
        "gone.jpg: there is no such file",
        "bare: the folder holds no pictures",
    ):
        assert message in result.stderr


def test_a_stopped_batch_resumes(folder, measured):
    def stop(label, done, _):
        if label == "Measuring pictures" and done == 2:
            raise KeyboardInterrupt

    with listening(stop), pytest.raises(KeyboardInterrupt):
        measure_pictures(folder)
    paths = sorted(folder.glob("a*"))
    measured.clear()
    assert len(measure_pictures(paths).rows) == 2
    assert len(measured) <= 1  # the third picture may still have been under way
    assert len(measure_pictures(folder).rows) == 3


def test_the_cache_follows_content_options_and_version(folder, facade, measured, monkeypatch):
    path = folder / "a10.png"
    first = measure_pictures(path).rows[0]
    renamed = path.rename(folder / "c.png")
    assert measure_pictures(renamed).rows[0] == first | {"path": str(renamed)}
    assert len(measured) == 1
    assert measure_pictures(renamed, subject_only=True).rows[0]["brightness"] != first["brightness"]
    facade(30).save(renamed)
    assert measure_pictures(renamed).rows[0]["mser_parts"] > first["mser_parts"]
    monkeypatch.setattr(quick, "VERSION", quick.VERSION + 1)
    measure_pictures(renamed)
    assert len(measured) == 4


def test_a_damaged_cache_stops_nothing(parti, folder, tmp_path):
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "pictures-1.sqlite").write_bytes(b"rubbish" * 999)
    result = parti("images", "measure", folder)
    assert "cannot be used" in result.stderr
    assert "brightness" in result.stdout


def test_a_table_is_written(parti, folder, tmp_path):
    rows = parti("images", "measure", folder, "-o", tmp_path / "measures.xlsx", "--json")
    table = read_table(tmp_path / "measures.xlsx")
    assert table.numbers(table.column("contrast")) == pytest.approx([row["contrast"] for row in rows])


def test_a_hundred_megapixels(tmp_path, facade):
    facade(9).convert("L").resize((11_600, 8_700), Image.Resampling.NEAREST).save(tmp_path / "huge.jpg")
    (row,) = measure_pictures(tmp_path / "huge.jpg").rows
    assert all(math.isfinite(row[measure.name]) for measure in quick.MEASURES)
    assert row["brightness"] == pytest.approx(quick.measure(facade(9))["brightness"], abs=0.5)
