"""The rated sets as taste sees them, and simulated picks."""

import csv

import numpy as np

from benchmarks.common import DATA
from benchmarks.images_data import load
from parti.taste.evidence import Pick, Rating
from parti.taste.space import Block
from parti.workflows.features import pictured_blocks


def table(name, file="ratings.csv"):
    with (DATA / "rated" / name / file).open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def simulated_pick(utility, shown, rng, juror=0):
    """The design whose utility plus Gumbel noise is largest."""
    shown = tuple(int(row) for row in shown)
    return Pick(juror, shown, (shown[np.argmax(utility[list(shown)] + rng.gumbel(size=len(shown)))],))


def choices(name):
    """The number of designs and the real picks of a set, without a rater's repeats of a pair."""
    rows, jurors = table(name, "choices.csv"), {}
    if name == "holidays-choices":
        # The file lists the winner first; the order shown is not known.
        pairs = [(row["winner"], row["loser"]) for row in rows]
        designs = {
            design: row for row, design in enumerate(sorted({name for pair in pairs for name in pair}))
        }
        flips = np.random.default_rng(0).choice([1, -1], len(rows))
        answers = [(pair[::flip], pair[:1]) for pair, flip in zip(pairs, flips, strict=True)]
    else:
        rows = [row for row in rows if row["repeat"] == "0"]
        designs = {row["image"]: index for index, row in enumerate(table(name))}
        answers = [
            ((row["left"], row["right"]), () if row["choice"] == "tie" else (row[row["choice"]],))
            for row in rows
        ]
    return len(designs), [
        Pick(
            jurors.setdefault(row["rater"], len(jurors)),
            *(tuple(map(designs.get, names)) for names in answer),
        )
        for row, answer in zip(rows, answers, strict=True)
    ]


def votes():
    """The number of pictures in oasis-beauty and every single rating."""
    designs = {row["image"]: index for index, row in enumerate(table("oasis-beauty"))}
    rows = table("oasis-beauty", "votes.csv")
    return len(designs), [
        Rating(int(row["rater"][1:]), designs[row["image"]], float(row["rating"])) for row in rows
    ]


def picture_blocks(name):
    """What a study of these pictures holds: the quick measures and the embedding."""
    pictures = load(name)
    measures = np.array([list(each.values()) for each in pictures.measures])
    return pictured_blocks(Block("measures", tuple(pictures.measures[0]), measures), pictures.embeddings)


def rated(name):
    """A set's features and its human scores."""
    rows = table(name)
    scores = np.array([float(row["mean"]) for row in rows])
    if name != "lomas-forms":
        return picture_blocks(name), scores
    columns = tuple(rows[0])[-12:]
    return [
        Block("parameters", columns, np.array([[float(row[c]) for c in columns] for row in rows]))
    ], scores
