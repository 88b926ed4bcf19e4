"""Which sources are linked together, as a function of their symbols."""

import itertools
import random

import pytest

from cuwheel._binary.device_symbols import Symbols
from cuwheel._config.archs import parse_archs
from cuwheel._messages import UserError
from cuwheel._plan.groups import groups


def source(**fields):
    fields = {k: frozenset(v.split()) if isinstance(v, str) else v for k, v in fields.items()}
    for whole, parts in {
        "defined": ["variables"],
        "weak": ["weak_variables", "weak_kernels"],
        "needed": ["needed_variables"],
    }.items():
        fields[whole] = frozenset().union(*(fields.get(name, ()) for name in [whole, *parts]))
    return Symbols(**fields)


def grouped(together=False, archives=False, archs=None, **symbols):
    """As in "ab+ c!": + links prebuilt code, and ! is compiled as by plain nvcc."""
    lists = {name: parse_archs((archs or {}).get(name, "80 90")) for name in symbols}
    found = groups(symbols, lists, together=together, archives=archives)
    marks = {(False, False): "", (True, False): "+", (False, True): "!"}
    return " ".join(sorted("".join(g.sources) + marks[g.prebuilt, g.plain] for g in found))


WIDTH = {"variables": "width"}
CASES = {
    "a b": [source(defined="f"), source(defined="g")],
    "ab c": [source(needed="f"), source(defined="f"), source(defined="g")],
    "abc": [source(needed="f"), source(defined="f", needed="g"), source(weak="g")],
    "a bc": [source(**WIDTH), source(**WIDTH, needed="f"), source(defined="f")],
    "ac b": [source(weak_variables="v"), source(weak_kernels="k"), source(weak_variables="v")],
    "a! b!": [source(**WIDTH, weak_variables="v"), source(**WIDTH, weak_variables="v")],
    "a! b! c": [*[source(**WIDTH, weak_kernels="k")] * 2, source(weak_kernels="k")],
    "a b c": [source(**WIDTH, weak_kernels="_ZN3cub11EmptyKernelIvEEvv")] * 3,
    "ab c d": [source(weak="f"), source(defined="f"), source(weak="g"), source(weak="g")],
    "ad b c": [source(in_assembly="mov v"), source(), source(), source(variables="v")],
    "a bd c": [
        source(),
        source(takes_addresses=True),
        source(),
        source(has_function_pointers=True),
    ],
    "a! b": [source(needed_variables="nowhere"), source(needed="malloc")],
    "ac+ b": [source(needed="__cudaCDP2Launch"), source(), source(needed="cudaGraphLaunch")],
    "ab": [source(), Symbols(known=False)],
}


@pytest.mark.parametrize("expected", CASES)
def test_sources_are_grouped_by_what_they_share(expected):
    assert grouped(**dict(zip("abcd", CASES[expected], strict=False))) == expected


def test_function_pointers_alone_join_nothing():
    assert (
        grouped(a=source(has_function_pointers=True), b=source(has_function_pointers=True)) == "a b"
    )


def test_rdc_true_links_all_that_have_the_same_architectures():
    sources = dict.fromkeys("abc", source(**WIDTH))
    assert grouped(together=True, archs={"b": "90a"}, **sources) == "ac b"


def test_an_archive_is_linked_with_every_source_that_can_be():
    assert grouped(archives=True) == "+"
    assert grouped(archives=True, a=source(), b=source()) == "ab+"
    assert grouped(archives=True, a=source(**WIDTH), b=source(**WIDTH, needed="f")) == "a b+"


def test_a_variable_that_can_be_neither_shared_nor_copied_is_refused():
    def pair(name):
        return source(**WIDTH, weak_variables="v", needed=name), source(defined=name)

    with pytest.raises(UserError, match="a and c share the device variable v"):
        grouped(**dict(zip("abcd", [*pair("f"), *pair("g")], strict=True)))


@pytest.mark.parametrize("seed", range(40))
def test_groups_are_the_connected_parts_of_the_graph_of_references(seed):
    chance = random.Random(seed)
    names = "abcdefghi"
    calls = {(a, b) for a, b in itertools.permutations(names, 2) if chance.random() < 0.08}
    symbols = {
        name: source(defined=name, needed=" ".join(b for a, b in calls if a == name))
        for name in names
    }
    linked = {(a, a) for a in names} | calls | {(b, a) for a, b in calls}
    for via, a, b in itertools.product(names, repeat=3):
        if (a, via) in linked and (via, b) in linked:
            linked.add((a, b))
    parts = {"".join(b for b in names if (a, b) in linked) for a in names}
    assert grouped(**symbols) == " ".join(sorted(parts))
