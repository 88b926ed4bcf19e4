"""Making device code wait for other threads where it does so on a GPU without saying it.

`include/cuwheel/path.h` says how lanes then find each other.
"""

from collections.abc import Sequence

from cuwheel._emulation import syntax
from cuwheel._emulation.syntax import GLOBAL, Function
from cuwheel._emulation.tokens import Tokens
from cuwheel._emulation.volatiles import Volatiles, follows_type, span_of

_READS_AFRESH = ("atomic", "atomic_ref", "__ldcv", "__ldcg")


def add_waits(tokens: Tokens, functions: Sequence[Function], meetings: set[int]) -> None:
    """`meetings` are other places at which lanes meet without a mask."""
    volatiles = Volatiles(tokens, functions)
    _let_others_run(tokens, functions, volatiles)
    _keep_in_step(tokens, functions, volatiles, meetings)


def _let_others_run(tokens: Tokens, functions: Sequence[Function], volatiles: Volatiles) -> None:
    """A loop in a function that reads something volatile may be waiting for another thread."""
    volatile = {*_READS_AFRESH, *volatiles.words, *volatiles.everywhere}
    waiting: set[int] = set()
    for span in map(span_of, functions):
        if volatile.intersection(tokens.words[span.start : span.stop]):
            waiting.update(span)
            # It may return what it read to a loop in its caller.
            if tokens.is_name(span.start - 1) and tokens[span.start - 2] != "void":
                volatile.add(tokens[span.start - 1])
    for at in waiting:
        if tokens[at] == "while" and tokens[tokens.find(at + 2, "=")] != "=":
            tokens.prepend(at + 2, "::cuwheel::poll(), ")
        elif tokens.words[at : at + 5] == ["for", "(", ";", ";", ")"]:
            tokens.append(at + 3, "::cuwheel::poll()")


def _keep_in_step(
    tokens: Tokens, functions: Sequence[Function], volatiles: Volatiles, meetings: set[int]
) -> None:
    """The lanes that take the same path meet at each element of a volatile array.

    They also meet at each turn of a loop around one, and the calls on the way note that path, as do
    those on the way to __activemask.
    """
    elements: dict[range, int] = {}
    for function in functions:
        if "constexpr" in tokens.words[function.start : function.parameters]:
            continue
        for operand, end in volatiles.elements(function):
            elements[operand] = end
    for operand, end in elements.items():
        tokens.append(operand.start - 1, f"({_in_step(_moment(tokens, end))}, ")
        tokens.prepend(operand.stop, ")")
    places = meetings | {operand.start for operand in elements}
    calls = _calls_that_meet(tokens, functions, places)
    places.update(name for name, _ in calls)
    for at in sorted({at for function in functions for at in function.body}) if places else ():
        if tokens[at] in ("for", "while") and tokens[at + 1] == "(":
            _meet_at_each_turn(tokens, at, places)
    for name, opening in calls:
        closing = tokens.partner[opening]
        tokens.prepend(syntax.callee_start(tokens, name), f"(::cuwheel::Path({closing}), ")
        tokens.append(closing, ")")


def _moment(tokens: Tokens, end: int) -> int:
    """C++ evaluates the target of an assignment last, so all lanes have read before one writes."""
    while tokens[end] == "[":
        end = tokens.after(end)
    return tokens.find(end, ";", ",") if syntax.ASSIGNS.fullmatch(tokens[end]) else end - 1


def _in_step(moment: int) -> str:
    return f"::cuwheel::in_step({moment})"


def _calls_that_meet(
    tokens: Tokens, functions: Sequence[Function], places: set[int]
) -> list[tuple[int, int]]:
    """The name and the opening parenthesis of each call that leads to lanes meeting."""
    names, found = {"__activemask", "coalesced_threads"}, dict[int, int]()
    while True:
        before = len(names)
        for function in functions:
            for at in function.body:
                if tokens[at] in names and (opening := _arguments(tokens, at)):
                    found[at] = opening
            meets = not places.isdisjoint(function.body) or any(at in function.body for at in found)
            has_name = tokens.is_name(function.parameters - 1)
            if meets and has_name and tokens[function.marker] != GLOBAL:
                names.add(tokens[function.parameters - 1])
        if len(names) == before:
            return sorted(found.items())


def _arguments(tokens: Tokens, name: int) -> int | None:
    """Where they open, if this is a call."""
    if tokens[name + 1] not in ("(", "<") or tokens[name - 1] in ("~", ":"):
        return None
    if follows_type(tokens, name) and tokens[name - 1] != "template":
        return None
    opening = tokens.find(name, "(", ";")
    is_call = tokens[opening] == "(" and (opening == name + 1 or tokens[opening - 1] == ">")
    return opening if is_call else None


def _meet_at_each_turn(tokens: Tokens, loop: int, places: set[int]) -> None:
    """Otherwise a lane that skips a place in one turn would meet there with the next turn's."""
    after = tokens.after(loop + 1)
    start, end = loop, tokens.partner[after] if tokens[after] == "{" else tokens.find(after, ";")
    if tokens[loop - 1] == "}" and tokens[tokens.before(loop - 1)] == "do":
        start = tokens.before(loop - 1)
    opening = tokens.find(loop + 2, ";") if tokens[loop] == "for" else loop + 1
    has_condition = opening < after - 1 and tokens[opening + 1] != ";"
    declares = tokens[tokens.find(opening + 1, "=", ":", ";")] in ("=", ":")
    if has_condition and not declares and not places.isdisjoint(range(start, end)):
        tokens.prepend(opening + 1, f"{_in_step(end + 1)}, ")
