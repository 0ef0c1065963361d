from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from opencc import OpenCC
from pypinyin import Style, lazy_pinyin

from parti.errors import PartiError
from parti.gardens.brief.editing import checked_brief
from parti.gardens.brief.prompt import write_prompt
from parti.gardens.brief.reader import read_brief
from parti.gardens.brief.record import MAX_CHARACTERS, Brief, Relation
from parti.gardens.brief.review import review_prompt
from parti.gardens.brief.vocabulary import load_vocabulary

WORDS = load_vocabulary()
_, *SECTIONS = (Path(__file__).parent / "brief_cases.txt").read_text(encoding="utf-8").split("\n## ")


def is_read_as_labelled(line):
    labels, text = line.split(" | ", 1)
    category, *marks = labels.split()
    brief = read_brief(text)
    refused = [id for id in brief.unwanted if id in WORDS.ids("element")]
    read = {
        *brief.wanted,
        *(f"-{id}" for id in refused if WORDS.terms[id].parent not in refused),
        *([f"={brief.second}"] if brief.second else []),
        *("!" for warning in brief.warnings if warning.startswith("Contradictory")),
    }
    settings = {brief.season, brief.light, brief.weather, brief.viewpoint, *brief.composition}
    return (
        brief.category == category
        and read - {mark[1:] for mark in marks if mark[0] == "?"} == {m for m in marks if m[0] not in "?@"}
        and {mark[1:] for mark in marks if mark[0] == "@"} <= settings
    )


@pytest.mark.parametrize("section", SECTIONS, ids=lambda section: section.splitlines()[0])
def test_labelled_briefs(section):
    assert [line for line in section.splitlines()[1:] if not is_read_as_labelled(line)] == []


def test_every_building_is_known_by_its_name_in_each_script():
    traditional = OpenCC("s2t").convert
    for term in (*WORDS.of("category"), *WORDS.of("landmark")):
        toned = " ".join(lazy_pinyin(term.chinese, style=Style.TONE))
        for name in (term.english, term.chinese, traditional(term.chinese), toned):
            assert read_brief(name).category == (term.id if term.field == "category" else term.parent), name


def test_every_element_can_be_asked_for_and_ruled_out():
    for term in WORDS.of("element"):
        for text in (f"round pavilion with {term.english}", f"圆亭，要{term.chinese}"):
            brief = read_brief(text)
            assert (brief.wanted, brief.unwanted) == ((term.id,), ()), text
        for text in (f"round pavilion with no {term.english}", f"圆亭，不要{term.chinese}"):
            brief = read_brief(text)
            assert (brief.wanted, brief.unwanted) == ((), (term.id,)), text


def test_every_season_light_weather_and_view_is_known_in_both_languages():
    for field in ("season", "light", "weather", "viewpoint"):
        for term in WORDS.of(field):
            for name in (term.english, term.chinese):
                assert getattr(read_brief(f"round pavilion, {name}"), field) == term.id, name


def test_what_is_not_stated_is_left_empty():
    assert read_brief("扇亭") == Brief("扇亭", "ting_fan")


@pytest.mark.parametrize(
    "text",
    ["A five-bay hard-gable hall beside a pond, with bamboo behind it", "池边的五开间硬山厅，后面是竹林"],
)
def test_counts_and_places(text):
    brief = read_brief(text)
    assert brief.bays == 5
    assert brief.relations == (
        Relation("building", "beside", "pond"),
        Relation("bamboo", "behind", "building"),
    )


def test_where_the_camera_stands_is_not_where_the_building_does():
    assert read_brief("从水榭里看八角亭").relations == ()


@pytest.mark.parametrize(
    "text",
    [
        "Building: round pavilion\nAvoid:\n- lanterns\n- people\nInclude:\n- bamboo",
        "- round pavilion\n- Unwanted: lanterns, people\n- Wanted: bamboo",
        "- round pavilion\r\n- no lanterns\r\n- no people\r\n- bamboo",
        "建筑：圆亭\n灯笼：无\n人物：不要\n植物：竹",
    ],
)
def test_briefs_written_as_lists(text):
    brief = read_brief(text)
    assert (brief.category, brief.wanted, brief.unwanted) == (
        "ting_round",
        ("bamboo",),
        ("lantern", "people"),
    )


def test_an_ambiguous_brief_lists_the_categories_that_fit():
    assert set(read_brief("厅堂").candidates) == {"hall_hip_gable", "hall_hard_gable", "hall_four_sided"}
    assert set(read_brief("a hexagonal or octagonal pavilion").candidates) == {
        "ting_hexagonal",
        "ting_octagonal",
    }


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("a pavilion", "Ambiguous"),
        ("a pizza", "Off-domain"),
        ("水榭，不要水", "water is ruled out, but waterside pavilion needs it"),
        ("圆亭，春天，冬天", "more than one season"),
        ("three-storey hip-and-gable tower", "has 2 storeys, not 3"),
        ("round pavilon", 'Read "round pavilon" as "round pavilion"'),
        ("round pavilion with a fountain", '"fountain" is not in the Jiangnan style'),
        ("round pavilion with a ginkgo", '"ginkgo" is not in the vocabulary'),
    ],
)
def test_doubts_are_named(text, warning):
    (only,) = read_brief(text).warnings
    assert warning in only


def test_the_length_limit():
    assert read_brief("圆亭，" * (MAX_CHARACTERS // 3)).category == "ting_round"
    with pytest.raises(PartiError, match="limit is 2,000"):
        read_brief("亭" * (MAX_CHARACTERS + 1))
    with pytest.raises(PartiError, match="empty"):
        read_brief(" \n")


PIECES = [
    *(name for term in WORDS.terms.values() for name in (term.english, term.chinese)),
    *10 * ["no", "不要", "不", "out", "or", "one", "的", "把", "is", "leave", "算了", ",", ":", "、", "."],
]


@given(st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=14), min_size=5, max_size=5))
def test_any_text_gives_a_valid_brief_whose_prompt_passes_review(texts):
    for pieces in texts:
        brief = read_brief(" ".join(pieces) + ".")
        assert Brief.from_json(brief.to_json()) == brief
        assert checked_brief(brief.to_json()).category == brief.category
        if brief.choices:
            assert review_prompt(write_prompt(brief, WORDS), brief, WORDS) == []


@pytest.mark.parametrize(
    ("text", "modifiers"),
    [
        ("单檐六角亭", ("single_eave",)),
        ("an open-sided square pavilion", ("open_sided",)),
        ("天泉亭", ("double_eave",)),
    ],
)
def test_a_form_that_chance_could_change_is_kept(text, modifiers):
    assert read_brief(text).modifiers == modifiers
