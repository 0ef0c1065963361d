"""Words whose meaning depends on their neighbours."""

from collections.abc import Sequence
from dataclasses import replace

from parti.gardens.brief.tokens import BUILDING_FIELDS, HORIZON, Token
from parti.gardens.brief.vocabulary import Vocabulary


def in_context(tokens: Sequence[Token], vocabulary: Vocabulary) -> list[Token]:
    """The same tokens, each with only the senses that it has here. The last is a full stop."""
    return [*(_resolved(tokens, place, vocabulary) for place in range(len(tokens) - 1)), tokens[-1]]


def _resolved(tokens: Sequence[Token], place: int, vocabulary: Vocabulary) -> Token:
    token, following, earlier = tokens[place], tokens[place + 1], tokens[max(place - HORIZON, 0) : place]
    if token.is_element and token.ids("trait"):  # bajiao is 八角 before a building, and else 芭蕉
        field = "trait" if following.is_building and not following.gap else "element"
        return replace(token, terms=tuple(term for term in token.terms if term.field == field))
    if token.is_element and following.plays("made") and not following.gap:  # pine columns, a lotus motif
        return replace(token, terms=())
    if len(token.text) == 1 and token.is_element:  # after 假山, the 山 of 山下 is no new hill
        for other in earlier:
            if other.is_element and other.text.endswith(token.text) and following.plays("after"):
                return replace(token, terms=other.terms)
    if token.plays("pronoun") and earlier and not token.gap and earlier[-1].ids("trait"):  # a round one
        for name in reversed(earlier):
            if name.is_building and not following.is_thing:
                kinds = (vocabulary.terms[vocabulary.lineage(id)[-1]] for id in name.ids(*BUILDING_FIELDS))
                return replace(token, terms=tuple(kinds), roles=frozenset())
    return token
