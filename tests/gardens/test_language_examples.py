import json
from collections import Counter

import jsonschema
import pytest

from parti.errors import PartiError
from parti.gardens.brief.reader import read_brief
from parti.gardens.brief.vocabulary import load_vocabulary
from parti.gardens.language.accuracy import accuracy
from parti.gardens.language.corpus import chat_lines, read_examples
from parti.gardens.language.examples import generated_examples
from parti.gardens.language.knowledge import taught_reader, tuned_reader
from parti.gardens.language.reading import reading_of

JIANGNAN = load_vocabulary()
TEA_GARDEN = """
version = 1
name = "tea"
prompt = { trigger_prefix = "t_", environment_lora = "t_moss", place = "in a garden", scene = "moss", style = ["wabi"], viewpoint = "level", technical = ["photograph"] }
type.house = { english = "house" }
trait.thatched = { english = "thatched" }
category.soan = { english = "tea hut", parent = "house", traits = ["thatched"] }
viewpoint.level = { english = "level view" }
"""  # noqa: E501


@pytest.fixture(scope="module")
def folder(parti, tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    parti("gardens", "examples", "-o", folder, "-n", 230)
    return folder


def test_examples_are_split_balanced_distinct_and_labelled_as_generated(folder):
    schema, texts = tuned_reader(None, JIANGNAN).schema, set()
    validator = jsonschema.Draft202012Validator(schema)
    for name, each in (("train.jsonl", 8), ("validation.jsonl", 2)):
        lines = [json.loads(line) for line in (folder / name).read_text("utf-8").splitlines()]
        answers = [json.loads(line["messages"][1]["content"]) for line in lines]
        assert {line["origin"] for line in lines} == {"generated"} and all(map(validator.is_valid, answers))
        categories = Counter(answer["category"] for answer in answers)
        assert {categories[id] for id in JIANGNAN.ids("category")} == {each}
        for field in ("season", "light", "viewpoint"):
            counts = [sum(answer.get(field) == id for answer in answers) for id in JIANGNAN.ids(field)]
            assert max(counts) - min(counts) <= 2
        texts.update(line["messages"][0]["content"] for line in lines)
    assert len(texts) == 230


def test_the_texts_say_what_their_labels_do(folder):
    examples = read_examples(folder / "train.jsonl", JIANGNAN)
    pairs = [(example, read_brief(example.text)) for example in examples]
    assert sum(label.category == read.category for label, read in pairs) > 0.85 * len(pairs)
    assert sum(set(label.unwanted) == set(read.unwanted) for label, read in pairs) > 0.85 * len(pairs)


def test_the_same_seed_gives_the_same_files_and_others_are_kept(parti, folder):
    before = (folder / "train.jsonl").read_bytes()
    parti("gardens", "examples", "-o", folder, "-n", 230)
    assert "other examples" in parti("gardens", "examples", "-o", folder, "-n", 10, status=1).stderr
    assert (folder / "train.jsonl").read_bytes() == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(folder, tmp_path, encoding):
    clean = folder / "validation.jsonl"
    (tmp_path / "saved.jsonl").write_text(clean.read_text("utf-8") + "\n", encoding, newline="\r\n")
    assert chat_lines(read_examples(tmp_path / "saved.jsonl", JIANGNAN), JIANGNAN) == clean.read_bytes()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('{"messages"', "{messages", "line 1: It is not JSON"),
        ('"assistant"', '"model"', "line 1: Its .messages. must end with"),
        ('category\\":\\"', 'category\\":\\"x', "line 1: .* Did you mean"),
        ('"version": 1', '"version": 2', "Update Parti"),
    ],
)
def test_a_bad_line_is_named(folder, tmp_path, old, new, message):
    (tmp_path / "bad.jsonl").write_text(
        (folder / "train.jsonl").read_text("utf-8").replace(old, new), "utf-8"
    )
    with pytest.raises(PartiError, match=message):
        read_examples(tmp_path / "bad.jsonl", JIANGNAN)


def test_another_tradition_gets_its_own_examples_and_knowledge_base(tmp_path):
    (tmp_path / "tea.toml").write_text(TEA_GARDEN)
    tea = load_vocabulary(tmp_path / "tea.toml")
    assert {example.category for example in generated_examples(tea, 20, 0)} == {
        "soan",
        "ambiguous",
        "off-domain",
    }
    reader = taught_reader(None, tea)
    chat = reader.chat("a tea hut")
    assert "soan" in chat[0]["content"] and "ting_" not in json.dumps(chat)
    for answer in chat[2::2]:
        jsonschema.validate(json.loads(answer["content"]), reader.schema)


def test_accuracy_takes_lists_as_sets_and_unusable_answers_as_wrong():
    label = '{"category": "fang_boat", "wanted": ["pine", "plum"]}'
    answers = [
        '{"category": "fang_boat", "wanted": ["plum", "pine"]}',
        '{"category": "fang_boat"}',
        "{",
        label,
    ]
    labels = [reading_of(label, "a boat", JIANGNAN).brief] * 4
    scores = accuracy(labels, [reading_of(answer, "a boat", JIANGNAN) for answer in answers])
    assert [scores[name] for name in ("category", "wanted", "every field", "passes review")] == [
        75,
        50,
        50,
        75,
    ]
