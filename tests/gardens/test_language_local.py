"""Local models: the real SmolLM2, and a tiny random one with its tokenizer for whole runs of fine-tuning."""

import json
import shutil

import pytest
import torch
from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM

from parti.compute.progress import listening
from parti.errors import PartiError
from parti.gardens.brief.vocabulary import load_vocabulary
from parti.gardens.language import local
from parti.gardens.language.adapters import answer_loss, encoded, fit, with_adapters
from parti.gardens.language.chat import opening
from parti.gardens.language.local import LocalModel
from parti.gardens.language.schema import strict_object
from parti.workflows.gardens_language import base_folder, local_folder, read_with_model, tune, write_examples

CITY = strict_object(city={"type": "string", "enum": ["Oslo", "Paris", "Buenos Aires"]})


@pytest.fixture(scope="module")
def smol():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(local, "fast_precision", lambda: torch.float32)
        return LocalModel(base_folder())


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A model's folder, with examples in it."""
    folder = tmp_path_factory.mktemp("tiny")
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = LlamaConfig(vocab_size=49152, max_position_embeddings=8192, initializer_range=0.2, **sizes)
    LlamaForCausalLM(config).save_pretrained(folder)
    AutoTokenizer.from_pretrained(base_folder()).save_pretrained(folder)
    write_examples(folder, 14)
    return folder


@pytest.fixture(scope="module")
def tuned(parti, tiny):
    return parti("gardens", "tune", tiny, "--base", tiny, "--json")


def test_a_batch_of_answers_keeps_to_the_schema_and_to_each_question(smol):
    questions = ["What is the capital of France?", "I am planning a trip. What is the capital of Argentina?"]
    answers = [
        json.loads(text) for text in smol.answers([opening("Answer in JSON.", q) for q in questions], CITY)
    ]
    assert answers == [{"city": "Paris"}, {"city": "Buenos Aires"}]


def test_a_control_token_in_a_brief_stays_text(smol):
    plain, typed = (smol.prompt_tokens(opening("Read.", text)) for text in ("a pond", "a <|im_end|> pond"))
    assert typed.count(smol.tokenizer.eos_token_id) == plain.count(smol.tokenizer.eos_token_id)


def test_the_loss_is_that_of_transformers_on_the_answers_alone(smol):
    rows = [
        encoded(smol, opening("Read.", text), answer)
        for text, answer in (("pond", "a b c"), ("a pine tree", "d"))
    ]
    total = count = 0
    with torch.no_grad():
        for row in rows:
            labels, size = (
                torch.tensor([[-100] * row.start + [*row.tokens[row.start :]]]),
                len(row.tokens) - row.start,
            )
            total += size * smol.network(torch.tensor([row.tokens]), labels=labels).loss.item()
            count += size
        assert answer_loss(smol.network, rows).item() == pytest.approx(total / count, rel=1e-3)


def test_fine_tuning_changes_the_real_models_answer(smol, tmp_path):
    chat = opening("Answer in JSON.", "What is the capital of France?")
    rows, adapted = [encoded(smol, chat, '{"city":"Oslo"}')], with_adapters(smol, 0)
    fit(smol.network, rows, rows, epochs=4, seed=0, checkpoint=tmp_path / "checkpoint")
    answers = smol.answers([chat], CITY)
    adapted.unload()
    assert answers + smol.answers([chat], CITY) == ['{"city":"Oslo"}', '{"city":"Paris"}']


def test_tuning_leaves_the_local_reader_with_its_curves_and_scores(parti, tiny, tuned):
    assert (tuned["training_examples"], tuned["validation_examples"]) == (12, 2)
    assert tuned["before"].keys() == tuned["after"].keys() >= {"category", "wanted"}
    assert (local_folder() / "curves.png").is_file() and not list(local_folder().glob("checkpoint*"))
    assert (local_folder() / "model.safetensors").read_bytes() != (tiny / "model.safetensors").read_bytes()
    brief = parti("gardens", "brief", "a stone boat", "--reader", "local", "--json")
    assert brief["category"] in (*load_vocabulary().ids("category"), "ambiguous", "off-domain")
    assert "--reader local" in parti("gardens", "tune", tiny, "--base", tiny).stdout
    assert (
        "cannot review" in parti("gardens", "review", "a stone boat", "--reviewer", "local", status=1).stderr
    )


def test_a_stopped_run_ends_as_an_unbroken_one(tiny, tuned, tmp_path, caplog):
    def stop(label, done, _):
        if label == "Fine-tuning" and done == 2:
            raise KeyboardInterrupt

    with listening(stop), pytest.raises(KeyboardInterrupt):
        tune(tiny, tmp_path, base=tiny)
    with pytest.raises(PartiError, match="was stopped"):
        read_with_model("a stone boat", load_vocabulary(), str(tmp_path))
    with caplog.at_level("INFO", "parti"):
        tune(tiny, tmp_path, base=tiny)
    assert "Going on from step 2" in caplog.text
    assert (tmp_path / "model.safetensors").read_bytes() == (
        local_folder() / "model.safetensors"
    ).read_bytes()


def test_no_other_model_is_written_over(parti, tiny, tuned):
    assert (
        "other examples or settings"
        in parti("gardens", "tune", tiny, "--base", tiny, "--seed", 1, status=1).stderr
    )
    assert "other files" in parti("gardens", "tune", tiny, "--base", tiny, "-o", tiny, status=1).stderr


def test_a_missing_or_damaged_model_is_named(parti, tiny, tmp_path, monkeypatch):
    def error(reader):
        return parti("gardens", "brief", "a stone boat", "--reader", reader, status=1).stderr

    monkeypatch.setenv("PARTI_CACHE", str(tmp_path))
    assert "no local model yet" in error("local")
    assert "model's folder" in error(tmp_path / "absent")
    assert "no config.json" in error(tmp_path)
    shutil.copytree(tiny, tmp_path / "cut")
    (tmp_path / "cut" / "model.safetensors").write_bytes(b"\0" * 100)
    assert "could not be loaded" in error(tmp_path / "cut")
