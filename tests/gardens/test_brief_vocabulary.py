import re
from pathlib import Path

import pytest

from parti.errors import PartiError
from parti.gardens.brief.phrases import parse_phrases
from parti.gardens.brief.vocabulary import load_vocabulary

PAGE = Path(__file__).resolve().parents[2] / "docs" / "garden-briefs.md"
EXTENSION, REPLACEMENT = re.findall(r"```toml\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL)


def test_no_phrase_with_gaps_needs_a_word_that_is_ignored():
    words = load_vocabulary()
    ignored = {
        text for phrase in parse_phrases(words.words["ignored"], words.shorthand) for text in phrase[0]
    }
    phrases = [phrase for term in words.terms.values() for phrase in parse_phrases(term.say, words.shorthand)]
    assert not ignored & {text for phrase in phrases if len(phrase) > 1 for part in phrase for text in part}


def test_the_manuals_extension_adds_to_jiangnan(parti, tmp_path):
    path = tmp_path / "词.toml"
    path.write_text(EXTENSION, encoding="utf-8-sig", newline="\r\n")
    got = parti("gardens", "brief", "圆亭，銀杏，a tarn, no bamboo", "--vocabulary", path, "--json")
    assert (got["category"], got["wanted"], got["unwanted"]) == ("ting_round", ["ginkgo", "pond"], ["bamboo"])
    assert got["warnings"] == []


def test_the_manuals_other_tradition_replaces_jiangnan(parti, tmp_path):
    path = tmp_path / "japanese.toml"
    path.write_text(REPLACEMENT, encoding="utf-8")
    got = parti("gardens", "brief", "a thatched hut without moss", "--vocabulary", path, "--json")
    assert (got["category"], got["unwanted"], got["warnings"]) == ("tea_house", ["moss"], [])
    assert got["prompt"].startswith("jp_tea_house; tea house; thatched roof;")
    assert parti("gardens", "brief", "六角亭", "--vocabulary", path, "--json")["category"] == "off-domain"
    listed = parti("gardens", "vocabulary", "--vocabulary", path, "--json")
    assert [term["id"] for term in listed["category"]] == ["tea_house", "arbour"]


@pytest.mark.parametrize(
    ("added", "message"),
    [
        ("[element.fern\n", "at line"),
        ("[element.fern]\nsay = 'fern'", "fern.english: Field required"),
        ("[element.fern]\nenglish = 'fern'\nsays = 'bracken'", "fern.says"),
        ("[element.fern]\nenglish = 'fern'\nparent = 'plant'", "'plant', which is not defined"),
        ("[element.fern]\nenglish = 'fern'\nparent = 'hut'", r"must be in \[element\]"),
        ("[element.fern]\nenglish = 'fern'\nparent = 'fern'", "circle"),
        ("[element.fern]\nenglish = 'fern (tall'", "brackets"),
        ("[element.fern]\nenglish = 'fern'\nsay = '{leafy} fern'", "no shorthand 'leafy'"),
        (f"[element.fern]\nenglish = 'fern'\nsay = '{'(a|b|c|d)' * 12}'", "more than 5,000 spellings"),
        ("[season]\ndry = 'dry'", "must be a table"),
        ("[season.moss]\nenglish = 'moss'", "in both"),
        ("[category.shed]\nenglish = 'shed'", "must be a type"),
        ("[words]\nrefusals = 'nix'", "no key 'refusals'"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, added, message):
    path = tmp_path / "bad.toml"
    path.write_text(f"{REPLACEMENT}\n{added}", encoding="utf-8")
    with pytest.raises(PartiError, match=f"bad.toml.*{message}"):
        load_vocabulary(path)


def test_a_missing_or_wrongly_encoded_file_is_refused(tmp_path):
    with pytest.raises(PartiError, match="cannot be read"):
        load_vocabulary(tmp_path / "none.toml")
    (tmp_path / "gbk.toml").write_text(EXTENSION, encoding="gbk")
    with pytest.raises(PartiError, match="Save it again as UTF-8"):
        load_vocabulary(tmp_path / "gbk.toml")
