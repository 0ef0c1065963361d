"""Which tokens a text rules out."""

from collections.abc import Sequence
from itertools import takewhile

from parti.gardens.brief.lexicon import Scan
from parti.gardens.brief.phrases import COLON, COMMA, PAUSE, STOP
from parti.gardens.brief.tokens import BREAKS, Token, after, before

_REFUSING = ("refuse", "lack", "prefix")
_JOINING = ("and", "or", PAUSE)
_OTHER_NOUNS = ("part", "fitting", "not_drawn", "off_style", "other_style", "other_subject")
_REACH = 5  # unknown units between a refusal and its object
_SLACK = 2  # unknown units within a list, as in "or red paper lanterns"


def refused_tokens(scan: Scan) -> set[Token]:
    tokens = scan.tokens
    refused = {token for token in tokens if token.plays("absent")}
    spent: set[Token] = set()
    for place, token in enumerate(tokens):
        if token.plays("withdraw"):
            refused.update(_objects_before(tokens, place))
        elif token.plays("suffix") and place and not token.gap and tokens[place - 1].is_element:
            refused.add(tokens[place - 1])
        elif token.plays(*_REFUSING) and token not in spent:
            chain = _chain(tokens, place)
            spent.update(chain)
            if len(chain) % 2 and not _is_undone(tokens, token):
                refused.update(_objects(tokens, tokens.index(chain[-1])))
                refused.update(loose for loose in scan.loose if _follows(loose, chain[-1], tokens))
    return refused


def _is_item(token: Token) -> bool:
    """Something that can be ruled out."""
    named = any(term.field != "relation" for term in token.terms)
    return named or bool(token.denied) or token.plays(*_OTHER_NOUNS)


def _chain(tokens: Sequence[Token], place: int) -> list[Token]:
    """A refusal and those that it refuses in turn: 不能没有, "do not leave out"."""
    chain = [tokens[place]]
    for token in after(tokens, tokens[place].end):
        if token.gap > 1 or _is_item(token) or token.plays("contrast", *_JOINING):
            break
        if token.plays(*_REFUSING, "missing"):
            chain.append(token)
    # Saying the same word again is only emphasis.
    return chain[:1] if {token.text for token in chain} == {chain[0].text} else chain


def _is_undone(tokens: Sequence[Token], refusal: Token) -> bool:
    """没有水可不行; "no garden is complete without a pond"."""
    if not refusal.plays("lack", "prefix"):
        return False
    later = takewhile(lambda token: not token.plays(STOP, *_REFUSING), tokens[tokens.index(refusal) + 1 :])
    if any(token.plays("unacceptable") for token in later):
        return True
    earlier = takewhile(
        lambda token: not (token.is_element or token.plays(*_JOINING)), before(tokens, refusal.start)
    )
    return not refusal.is_chinese and any(token.plays("refuse", "incomplete") for token in earlier)


def _follows(loose: Token, refusal: Token, tokens: Sequence[Token]) -> bool:
    between = [token for token in tokens if refusal.end <= token.start < loose.start]
    near = refusal.start < loose.start <= refusal.end + len(between)
    return near and all(token.plays("filler", "article") for token in between)


def _objects(tokens: Sequence[Token], place: int) -> list[Token]:
    refusal, earlier = tokens[place], before(tokens, tokens[place].start)
    if any(token.plays("fronting") for token in earlier) and (fronted := _objects_before(tokens, place)):
        return fronted
    first = _first_object(tokens, place)
    if first is not None:
        return _list_from(tokens, first, place)
    rest = list(takewhile(lambda token: not token.plays("contrast"), after(tokens, refusal.end)))
    end = tokens[place + len(rest) + 1]
    says_no_more = all(token.plays("filler") for token in rest) and sum(t.gap for t in (*rest, end)) <= 1
    return _objects_before(tokens, place) if says_no_more and not refusal.plays("prefix") else []


def _first_object(tokens: Sequence[Token], place: int) -> int | None:
    refusal, unknown = tokens[place], 0
    for index in range(place + 1, len(tokens)):
        token = tokens[index]
        unknown += token.gap
        if unknown > (0 if refusal.plays("prefix") else _REACH) or token.plays(STOP, "contrast", "degree"):
            return None
        if token.plays(COMMA) and not (unknown and _list_goes_on(tokens, index, place)):
            return None
        if _is_item(token):
            if not _is_only_mentioned(tokens, index):
                return index
        elif unknown and (token.ids("relation") or token.plays("adding")):
            return None  # "without ornament beside a pond"
        elif token.plays(*_REFUSING) or (token.plays("of") and refusal.plays("lack", "prefix")):
            return None
    return None


def _is_only_mentioned(tokens: Sequence[Token], index: int) -> bool:
    """The pond in 不要在池里种荷花, or the hall in "I do not want the hall near water"."""
    token, rest = tokens[index], after(tokens, tokens[index].end)
    following = tokens[index + 1]
    if following.plays("after") and any(later.is_element for later in rest):
        return True
    ends = not following.gap and following.plays(
        *BREAKS, *_JOINING, "contrast", "filler", "adding", "article"
    )
    return token.is_building and not (ends or tokens[index - 1].plays("article"))


def _list_from(tokens: Sequence[Token], first: int, place: int) -> list[Token]:
    """The first object, and those listed with it."""
    items, joiner = [tokens[first]], None
    for index in range(first + 1, len(tokens)):
        token = tokens[index]
        if token.gap > _SLACK or token.plays(STOP, "contrast", "adding", *_REFUSING):
            break
        if token.plays("hides"):
            return [] if len(items) == 1 else items
        if token.plays(*_JOINING) or (token.plays(COMMA) and _list_goes_on(tokens, index, place)):
            joiner = token
        elif _is_item(token):
            compound = not token.gap and tokens[index - 1] is items[-1] and token.is_element
            if not (_is_listed(tokens, index, joiner, first) if joiner else compound):
                break
            if not joiner and tokens[place].plays("prefix"):
                break  # 无水庭院
            items.append(token)
            joiner = None
        elif not (token.plays("filler", "other") or (joiner and token.plays("article", "of"))):
            break
    return [item for item in items if not tokens[tokens.index(item) - 1].plays("other")]


def _is_listed(tokens: Sequence[Token], index: int, joiner: Token, first: int) -> bool:
    """In English, "and" often starts afresh: "no bridge and a pond", "no bridge and willows on the bank"."""
    if not joiner.plays("and") or joiner.is_chinese:
        return True
    if tokens[index - 1].plays("article") and not tokens[first - 1].plays("article"):
        return False
    following = next(token for token in tokens[index + 1 :] if not token.plays("filler"))
    return tokens[index].is_element and not following.gap and following.plays(*BREAKS, *_JOINING, "contrast")


def _list_goes_on(tokens: Sequence[Token], comma: int, place: int) -> bool:
    """A comma continues a refusal only in a bare list: "no water, rocks or people", "avoid: a, b"."""
    refusal, commas = tokens[place], 0
    for index in range(comma, len(tokens)):
        token = tokens[index]
        if token.gap > _SLACK:
            return False
        if token.plays("or"):
            return True
        if token.plays("and"):
            closed = all(_is_item(later) or later.plays("filler") for later in after(tokens, token.end))
            if closed and refusal.text != "no":
                return True
        elif token.plays(STOP):
            opens = place == 0 or tokens[place - 1].plays(STOP)
            plural = commas > 1 or any(earlier.plays(COMMA) for earlier in tokens[place:comma])
            return tokens[place + 1].plays(COLON) or (opens and plural and refusal.text != "no")
        elif token.plays(COMMA, PAUSE):
            commas += 1
        elif token.is_building or not (_is_item(token) or token.plays("filler")):
            return False
    return False


def _objects_before(tokens: Sequence[Token], place: int) -> list[Token]:
    """水和桥都不要; "lanterns are not needed"; "A bridge? No.\""""
    items: list[Token] = []
    joined, over_commas, crossed = True, False, False
    for index in range(place - 1, -1, -1):
        token, gap = tokens[index], tokens[index + 1].gap
        over_commas |= token.plays("all")
        if token.plays("besides"):
            return []
        if gap > _SLACK or (token.is_building and items):
            break
        if _is_item(token):
            if not joined and (gap or tokens[index + 1] is not items[-1]):
                break
            items.append(token)
            joined = False
        elif token.plays(*_JOINING):
            joined = True
        elif token.plays(*BREAKS) and not (items or crossed or gap):
            crossed = True
        elif token.plays(COMMA) and over_commas and all(t.is_element for t in before(tokens, token.start)):
            joined = True
        elif not token.plays("filler"):
            break
    return items
