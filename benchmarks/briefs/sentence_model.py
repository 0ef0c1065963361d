"""Would a sentence model help the rules? `python -m benchmarks.briefs.sentence_model [--held-out]`.

Each category is described from the vocabulary, in English and in Chinese. A brief's likeness to it is the
higher of the two cosines. The model then chooses alone, or only where the rules say "ambiguous".
"""

import argparse

import numpy as np

from benchmarks.briefs import HALVES, load
from benchmarks.common import show
from parti.compute.models import model_file, model_folder
from parti.gardens.brief.reader import read_brief
from parti.gardens.brief.record import AMBIGUOUS
from parti.gardens.brief.vocabulary import load_vocabulary

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LEADS = (0.0, 0.03, 0.06, 0.1)  # by which the best candidate must beat the next


def embedded(texts):
    import torch
    from tokenizers import Tokenizer
    from transformers import AutoModel

    tokenizer = Tokenizer.from_file(str(model_file(MODEL, "tokenizer.json")))
    model = AutoModel.from_pretrained(model_folder(MODEL))
    with torch.inference_mode():
        means = [model(torch.tensor([tokenizer.encode(text).ids]))[0][0].mean(0) for text in texts]
    return torch.nn.functional.normalize(torch.stack(means)).numpy()


def likenesses(texts):
    """`{category: cosine}` for each text."""
    vocabulary = load_vocabulary()
    categories = vocabulary.of("category")
    english = [", ".join(map(vocabulary.english, (term.id, *term.traits))) for term in categories]
    vectors = embedded([*english, *(term.chinese for term in categories), *texts])
    described, asked = np.split(vectors, [2 * len(categories)])
    cosines = (asked @ described.T).reshape(len(texts), 2, -1).max(axis=1)
    return [dict(zip(vocabulary.ids("category"), row, strict=True)) for row in cosines]


def helped(brief, likeness, lead):
    if brief.category != AMBIGUOUS:
        return brief.category
    best, second, *_ = sorted(brief.candidates, key=likeness.get, reverse=True)
    return best if likeness[best] - likeness[second] >= lead else AMBIGUOUS


def rows_for(sets):
    likeness = iter(likenesses([case["text"] for cases in sets.values() for case in cases]))
    for name, cases in sets.items():
        read = [(case["category"], read_brief(case["text"]), next(likeness)) for case in cases]
        named = [(label, like) for label, _, like in read if label in like]
        yield [
            name,
            100 * np.mean([label == max(like, key=like.get) for label, like in named]),
            100 * np.mean([label == brief.category for label, brief, _ in read]),
            *(100 * np.mean([label == helped(*both, lead) for label, *both in read]) for lead in LEADS),
        ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true", help="also score the held-out half")
    halves = HALVES if parser.parse_args().held_out else HALVES[:1]
    headings = [
        "half",
        "model alone, where there is a category",
        "rules",
        *(f"both, lead {x}" for x in LEADS),
    ]
    show("Category, % right", headings, list(rows_for({half: load(half) for half in halves})))
