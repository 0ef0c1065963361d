"""The structured prompt: the paper's eight fields, in its order, from the vocabulary's words alone."""

from parti.errors import PartiError
from parti.gardens.brief.conflicts import SETTINGS
from parti.gardens.brief.record import BUILDING, SECOND, Brief, Relation
from parti.gardens.brief.vocabulary import Vocabulary

FIELDS = ("trigger", "type", "form", "relations", "elements", "style", "viewpoint", "technical")


def subject_of(brief: Brief, vocabulary: Vocabulary) -> str:
    """The category that the prompt is about: the likeliest, if the brief is ambiguous."""
    if not brief.choices:
        raise PartiError(f"The brief is not about a {vocabulary.name} garden, so it has no prompt.")
    return brief.choices[0]


def trigger_word(category: str, vocabulary: Vocabulary) -> str:
    """The word that calls a category's LoRA, and the LoRA's name."""
    return vocabulary.prompt.trigger_prefix + category


def second_phrase(category: str, vocabulary: Vocabulary) -> str:
    return f"a second building ({vocabulary.english(category)})"


def end_phrase(end: str, vocabulary: Vocabulary) -> str:
    """One end of a relation, in words."""
    return {BUILDING: "building", SECOND: "second building"}.get(end) or vocabulary.english(end)


def prompt_fields(brief: Brief, vocabulary: Vocabulary) -> dict[str, list[str]]:
    """The phrases of each field. Where the brief is silent, the vocabulary's default stands."""
    category, words, name = subject_of(brief, vocabulary), vocabulary.prompt, vocabulary.english
    relations = [_relation_phrase(link, vocabulary) for link in brief.relations]
    second = [second_phrase(brief.second, vocabulary)] if brief.second else []
    setting = [name(id) for field in SETTINGS if (id := getattr(brief, field))]
    return {
        "trigger": [trigger_word(category, vocabulary)],
        "type": [name(category)],
        "form": [name(id) for id in _form(brief, category, vocabulary)],
        "relations": [*relations, *map(name, brief.composition)] or [words.place],
        "elements": [*map(name, brief.wanted), *second] or [words.scene],
        "style": [*words.style, *setting],
        "viewpoint": [name(brief.viewpoint or words.viewpoint)],
        "technical": list(words.technical),
    }


def write_prompt(brief: Brief, vocabulary: Vocabulary) -> str:
    """Semicolons separate the fields, and commas the phrases within one."""
    return "; ".join(", ".join(phrases) for phrases in prompt_fields(brief, vocabulary).values())


def ruled_out(brief: Brief, vocabulary: Vocabulary) -> list[str]:
    """The unwanted ids and their kinds, except those that something wanted is a kind of."""
    asked = (*brief.wanted, *filter(None, (getattr(brief, field) for field in SETTINGS)))
    kept = {id for wanted in asked for id in vocabulary.lineage(wanted)}
    refused = dict.fromkeys(id for unwanted in brief.unwanted for id in vocabulary.family(unwanted))
    return [id for id in refused if id not in kept]


def negative_prompt(brief: Brief, vocabulary: Vocabulary) -> str:
    """A diffusion model draws what a prompt names, even after "no", so refusals go here."""
    return ", ".join([*map(vocabulary.english, ruled_out(brief, vocabulary)), *vocabulary.prompt.negative])


def _form(brief: Brief, category: str, vocabulary: Vocabulary) -> list[str]:
    term = vocabulary.terms[category]
    counted = [
        trait.id
        for trait in vocabulary.of("trait")
        if (brief.bays and trait.bays == brief.bays)
        or (brief.sides and trait.sides == brief.sides and trait.parent in term.traits)
    ]
    form = dict.fromkeys((*term.traits, *counted, *brief.modifiers, *filter(None, [brief.corner])))
    return [id for id in form if id not in brief.unwanted] or list(term.traits)


def _relation_phrase(link: Relation, vocabulary: Vocabulary) -> str:
    place = f"{vocabulary.english(link.relation)} the {end_phrase(link.object, vocabulary)}"
    return place if link.subject == BUILDING else f"{end_phrase(link.subject, vocabulary)} {place}"
