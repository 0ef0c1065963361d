"""Where a text puts things."""

from collections.abc import Iterator, Mapping, Sequence

from parti.gardens.brief.record import BUILDING, Relation
from parti.gardens.brief.tokens import Token, after, before, place_of

_NEAR = 3  # units between a relation's word and its object, beyond those known


def relations_in(tokens: Sequence[Token], things: Mapping[Token, str]) -> tuple[Relation, ...]:
    """`things` gives what each noun that is to be in the scene stands for."""
    found = (link for token in tokens if token.ids("relation") for link in _read(token, tokens, things))
    return tuple(dict.fromkeys(link for link in found if link.subject != link.object))


def _read(word: Token, tokens: Sequence[Token], things: Mapping[Token, str]) -> Iterator[Relation]:
    relation = word.ids("relation")[0]
    earlier, later = before(tokens, word.start), after(tokens, word.end)
    following = _noun_phrase(later)
    if word.plays("after"):  # 池边的亭子, 亭子在池边, 后面是竹林
        attached = bool(earlier) and earlier[0].is_thing and not word.gap
        object = things.get(earlier[0]) if attached else BUILDING
        subject = following or next((token for token in earlier[1:] if token.is_building), None)
        is_camera = attached and any(token.plays("from") for token in earlier[1:2])  # 从水榭里看
        if is_camera or (not attached and relation in ("on", "among")):
            return
    else:  # "a pavilion by the pond", "bamboo behind it", 临水的亭子
        subject = next((token for token in earlier if token.is_thing), None)
        if following is None and (
            subject is None or relation in ("on", "among", "over") or _goes_on(word, tokens)
        ):
            return
        object = things.get(following) if following else BUILDING
    standing = things.get(subject) if subject else BUILDING
    if standing and object:
        yield Relation(standing, relation, object)


def _noun_phrase(tokens: Sequence[Token]) -> Token | None:
    """The first thing named. In "lotus pond" it is the pond."""
    noun = None
    for token in tokens:
        if token.is_thing and token.gap <= (0 if noun else _NEAR):
            noun = token
        elif noun or token.gap > _NEAR or token.ids("relation", "season") or token.plays("and", "adding"):
            break
    return noun


def _goes_on(word: Token, tokens: Sequence[Token]) -> bool:
    """The relation has an object that is not in the vocabulary: "beside the road"."""
    following = tokens[place_of(tokens, word) + 1]
    return bool(following.gap or following.terms) or (
        following.text != "it" and following.plays("filler", "article")
    )
