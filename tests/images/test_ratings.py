import pytest

from parti.errors import PartiError
from parti.workflows.images_ratings import read_ava, read_ratings


@pytest.fixture
def read(tmp_path):
    for name in ("north/Tür.jpg", "north/v1.2.png", "north/007.png", "north/view.png", "south/view.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()

    def read(text, column=None, criterion=None):
        (tmp_path / "ratings.csv").write_text(text, encoding="utf-8")
        rated = read_ratings(tmp_path / "ratings.csv", tmp_path, column, criterion)
        return {path.relative_to(tmp_path).as_posix(): value for path, value in rated.ratings.items()}, rated

    return read


def test_names_as_people_write_them(read):
    found, rated = read(
        "Jury, May\n\nName;Rating\nTÜR;3,5\nv1.2;4\n7;1\nC:\\old\\south\\view.png;2\n7;2\ntür;\n"
    )
    assert found == {"north/Tür.jpg": 3.5, "north/v1.2.png": 4, "north/007.png": 1.5, "south/view.png": 2}
    assert (rated.criterion, rated.problems) == ("liking", [])


def test_missing_and_ambiguous_pictures_are_named(read):
    found, rated = read("image,mean\nview.png,1\nlost.png,2\nlost.png,3\n007.png,3\n")
    assert list(found) == ["north/007.png"]
    assert [str(problem)[:37] for problem in rated.problems] == [
        "ratings.csv, line 2: 'view.png' could",
        "ratings.csv, line 3: there is no pict",
    ]


def test_criteria_are_never_mixed(read):
    text = "juror,criterion,name,rating\nA,Calm,7,1\nB,calm,7,2\nA,cost,7,9\n"
    assert read(text, criterion="calm")[0] == {"north/007.png": 1.5}
    with pytest.raises(PartiError, match="calm, cost"):
        read(text)


def test_another_column_names_the_criterion(read):
    found, rated = read("image,mean,calm (1-5)\n7,1,4\n", column="calm (1-5)")
    assert (found, rated.criterion) == ({"north/007.png": 4}, "calm (1-5)")


@pytest.mark.parametrize(
    ("text", "message"),
    [("name,stars\n7,1\n", "no column for the rating"), ("name,rating\n7,good\n", "line 2")],
)
def test_a_bad_table_is_explained(read, text, message):
    with pytest.raises(PartiError, match=message):
        read(text)


def test_ava(tmp_path):
    (tmp_path / "images").mkdir()
    for number in (11, 12, 13):
        (tmp_path / "images" / f"{number}.jpg").touch()
    (tmp_path / "tags.txt").write_text("2 Cityscape\r\n18 Still Life\r\n20 Architecture\r\n")
    (tmp_path / "test.jpgl").write_text("12\n13\n")
    ava = tmp_path / "AVA.txt"
    ava.write_text(
        "1 11 1 0 0 0 0 0 0 0 0 3 20 0 7\n2 12 0 0 0 0 2 2 0 0 0 0 2 20 7\n"
        "3 13 0 9 0 0 0 0 0 0 0 0 18 0 7\n4 14 0 9 0 0 0 0 0 0 0 0 20 0 7\n"
    )

    def read(tags=(), lists=()):
        return {path.stem: mean for path, mean in read_ava(ava, tmp_path, tags, lists).ratings.items()}

    assert read() == {"11": 7.75, "12": 5.5}
    assert str(read_ava(ava, tmp_path, (), ()).problems[0]).endswith(": 14")
    assert read(["still life"]) == {"13": 2}
    assert list(read(["all"])) == ["11", "12", "13"]
    assert list(read(lists=[tmp_path / "test.jpgl"])) == ["12", "13"]
    with pytest.raises(PartiError, match="no tag 'Cats'"):
        read(["Cats"])
    ava.write_text("1 11 1 0\n")
    with pytest.raises(PartiError, match="line 1"):
        read()


def test_ava_without_its_pictures_says_how_to_give_them(tmp_path):
    (tmp_path / "AVA.txt").write_text("1 11 1 0 0 0 0 0 0 0 0 3 20 0 7\n")
    with pytest.raises(PartiError, match="--pictures"):
        read_ava(tmp_path / "AVA.txt", tmp_path, ["all"], [])


def test_a_criterion_that_is_a_column_is_read_from_it(read):
    found, rated = read("image,mean,Complexity\n7,1,4\n", criterion="complexity")
    assert (found, rated.criterion) == ({"north/007.png": 4}, "complexity")


def test_a_lost_picture_does_not_rate_its_namesake(read):
    found, rated = read("image,mean\nnorth/007.png,1\nsouth/007.png,9\n")
    assert found == {"north/007.png": 1}
    assert "no picture 'south/007.png'" in str(rated.problems[0])


def test_paths_may_lead_out_of_the_tables_folder(read, tmp_path):
    table = tmp_path / "tables" / "ratings.csv"
    table.parent.mkdir()
    table.write_text(
        f"path,rating\n..\\north\\view.png,1\n{tmp_path / 'south' / 'view.png'},2\n", encoding="utf-8"
    )
    rated = read_ratings(table, table.parent, None, None)
    assert {path.parent.name: value for path, value in rated.ratings.items()} == {"north": 1, "south": 2}
