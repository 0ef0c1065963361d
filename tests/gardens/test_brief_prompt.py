import json

import pytest

from parti.errors import PartiError
from parti.gardens.brief.review import review_prompt
from parti.gardens.brief.vocabulary import load_vocabulary
from parti.workflows.gardens_brief import describe, edited, read

TEXT = "A double-eaved hexagonal pavilion beside a pond, in autumn, from above, with no bridge"
PROMPT = (
    "jn_ting_hexagonal; hexagonal pavilion; hexagonal plan, pointed roof, double eave; beside the pond; "
    "pond; Jiangnan classical garden, grey tiles, dark timber, autumn; high angle; "
    "architectural photograph, highly detailed"
)


def test_the_command_prints_the_documented_json(parti):
    got = parti("gardens", "brief", TEXT, "--json")
    expected = {
        "category": "ting_hexagonal",
        "candidates": [],
        "wanted": ["pond"],
        "unwanted": ["bridge"],
        "season": "autumn",
        "viewpoint": "high_angle",
        "prompt": PROMPT,
        "loras": [{"name": "jn_ting_hexagonal", "weight": 0.8}, {"name": "jn_environment", "weight": 0.5}],
        "warnings": [],
    }
    assert {key: got[key] for key in expected} == expected
    assert got["negative_prompt"].startswith("bridge, zigzag bridge, arch bridge, covered bridge")
    assert PROMPT in parti("gardens", "brief", TEXT).stdout


def test_an_off_domain_brief_has_no_prompt(parti):
    got = parti("gardens", "brief", "a glass office tower", "--json")
    assert (got["category"], got["prompt"], got["loras"]) == ("off-domain", None, [])


def test_edited_json_is_read_back_even_from_powershell(parti, tmp_path):
    fields = parti("gardens", "brief", TEXT, "--json") | {"season": "winter"}
    (tmp_path / "brief.json").write_text(json.dumps(fields), encoding="utf-16")
    got = parti("gardens", "brief", "--fields", tmp_path / "brief.json", "--json")
    assert got["prompt"] == PROMPT.replace("autumn", "winter")
    (tmp_path / "brief.json").write_text("{")
    assert "is not JSON" in parti("gardens", "brief", "--fields", tmp_path / "brief.json", status=1).stderr


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"wanted": ["bambo"]}, "Did you mean 'bamboo'"),
        ({"seasn": "winter"}, "Did you mean 'season'"),
        ({"bays": 99}, "from 1 to 12"),
        ({"wanted": 3}, "wanted"),
        ({"version": 2}, "format 2"),
        ([], "JSON object"),
    ],
)
def test_bad_fields_are_named(fields, message):
    with pytest.raises(PartiError, match=message):
        edited(fields)


@pytest.mark.parametrize(
    ("text", "weights", "reason"),
    [
        ("重檐八角亭，嫩戗发戗，突出屋顶结构", [0.85, 0.4], "form"),
        ("octagonal pavilion by a pond", [0.8, 0.5], "neither"),
        ("octagonal pavilion, lotus pond, willows, rockery, morning mist", [0.8, 0.6], "setting"),
    ],
)
def test_lora_weights_follow_what_the_brief_stresses(text, weights, reason):
    got = describe(read(text))
    assert [lora["weight"] for lora in got["loras"]] == weights
    assert reason in got["lora_reason"]


@pytest.mark.parametrize(
    ("old", "new", "checks"),
    [
        ("", "", set()),
        ("; high angle", "", {"completeness"}),
        ("; pond;", "; pond, zigzag bridge;", {"completeness"}),
        ("; pond;", "; pond, unicorn;", {"vocabulary"}),
        ("beside the pond; pond", "pond; beside the pond", {"order"}),
        ("autumn; high", "autumn, high", {"order"}),
        ("jn_ting_hexagonal", "jn_ting_round", {"trigger"}),
    ],
)
def test_the_review_finds_each_kind_of_fault(old, new, checks):
    findings = review_prompt(PROMPT.replace(old, new), read(TEXT), load_vocabulary())
    assert {finding.check for finding in findings} == checks
