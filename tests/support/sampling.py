"""A few cases of each parametrised test, for where running them all is too slow."""

from collections import defaultdict


def values(item):
    """What the case was given: a value for each fixture, and a row for each `parametrize`."""
    given = dict(item.callspec.params) if hasattr(item, "callspec") else {}
    found = set()
    for mark in item.iter_markers("parametrize"):
        names = mark.args[0]
        if isinstance(names, str):
            names = names.replace(",", " ").split()
        found.add(repr({name: given.pop(name) for name in names}))
    return found | {repr(pair) for pair in given.items()}


def each_value_once(items):
    """Cases in which each test meets each of its values, but not each combination of them."""
    tests = defaultdict(dict)
    for item in items:
        tests[item.path, item.originalname][item] = values(item)
    chosen = set()
    for cases in tests.values():
        missing = set().union(*cases.values())
        while True:
            gains = {item: len(given & missing) for item, given in cases.items()}
            best = max(gains, key=gains.get)
            chosen.add(best)
            missing -= cases[best]
            if not missing:
                break
    return [item for item in items if item in chosen]
