"""Whether a text is about this tradition's gardens at all."""

from collections.abc import Sequence

from parti.gardens.brief.buildings import Building, Verdict
from parti.gardens.brief.lexicon import Scan
from parti.gardens.brief.tokens import Token
from parti.gardens.brief.vocabulary import Vocabulary

_LEAST_UNDERSTOOD = 0.6  # of a text whose only sign is one element: "banana bread for six" falls short


def is_in_domain(
    scan: Scan, refused: set[Token], subject: Building, verdict: Verdict, vocabulary: Vocabulary
) -> bool:
    kept = [token for token in scan.tokens if token not in refused]

    def playing(role: str) -> list[Token]:
        return [token for token in kept if token.plays(role)]

    fields = {vocabulary.terms[id].field for id in subject.stated}
    named = any(_is_telling(token, vocabulary) for token in scan.tokens)
    settled = len(verdict.fitting) == 1
    elements = {id for token in scan.tokens for id in token.ids("element")}
    home, garden = playing("home"), playing("garden")
    if "landmark" in fields:
        return True
    if foreign := playing("other_style"):
        is_aside = settled and named and all(name.start < foreign[0].start for name in subject.names[:1])
        return bool(home and (named or garden)) or (is_aside and len(elements) > 0)
    if playing("other_subject"):  # a hotel may be only the site
        return (settled and named) or (bool(named or garden) and bool(home or len(elements) > 1))
    if named or garden or len(elements) > 1:
        return True
    vague = bool(subject.names or playing("part"))
    if vague and (home or elements or "trait" in fields or "modifier" in fields):
        return True
    signs = elements or vague or home or any(token.terms and not token.ids("relation") for token in kept)
    return bool(signs) and _understood(scan.tokens) >= _LEAST_UNDERSTOOD


def _is_telling(token: Token, vocabulary: Vocabulary) -> bool:
    """A name that says more than "building"."""
    return token.is_building and any(len(term.types) < len(vocabulary.of("type")) for term in token.terms)


def _understood(tokens: Sequence[Token]) -> float:
    return 1 - sum(token.gap for token in tokens) / max(tokens[-1].start, 1)
