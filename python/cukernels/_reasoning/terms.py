"""When two terms are the same one. Each has a key, which its other spellings share."""

import datetime
import numbers
import re
import sys
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
_STANDARD = tuple(NAMESPACES.values())
_SHORTENED = ("<", *NAMESPACES)
ABSOLUTE_IRI = re.compile(r'[A-Za-z][A-Za-z0-9+.-]*:[^\x00- <>"{}|\\^`]*')


def is_rdflib(value: object, name: str) -> bool:
    rdflib = sys.modules.get("rdflib")
    return rdflib is not None and isinstance(value, getattr(rdflib, name))


def _full_iri(text: str) -> str:
    if not text.startswith(_SHORTENED):
        return text
    if text.startswith("<") and text.endswith(">") and ABSOLUTE_IRI.fullmatch(text[1:-1]):
        text = text[1:-1]
    prefix, _, local = text.partition(":")
    return NAMESPACES[prefix] + local if local and prefix in NAMESPACES else text


def key_of(term: Any) -> Hashable:
    """Python finds 1, 1.0 and True equal, and a URIRef unequal to its text. Keys do neither."""
    if type(term) is str:
        return _full_iri(term)
    if type(term) is int:
        return term
    if isinstance(term, str):
        # rdflib's literals and blank nodes are strings with an equality of their own.
        is_text = term == str.__str__(term) or is_rdflib(term, "URIRef")
        return _full_iri(str.__str__(term)) if is_text else term
    if isinstance(term, np.bool_ | np.number) and not isinstance(term, np.timedelta64):
        term = term.item()
        if type(term) is int:
            return term
    if isinstance(term, numbers.Number | datetime.datetime | datetime.time):
        return repr(type(term)), str(term)
    if isinstance(term, tuple):
        return tuple, *map(key_of, term)
    if isinstance(term, frozenset):
        return frozenset, frozenset(map(key_of, term))
    return term  # type: ignore[no-any-return]


def is_standard(key: Hashable) -> bool:
    return type(key) is str and key.startswith(_STANDARD)


def spelled_like(iri: str, example: str) -> str:
    """A standard IRI in brackets, with a prefix or in full, as another one is."""
    if example.startswith("<"):
        return f"<{iri}>"
    if is_standard(str(example)):
        return iri
    prefix = next(prefix for prefix, start in NAMESPACES.items() if iri.startswith(start))
    return iri.replace(NAMESPACES[prefix], f"{prefix}:")


def lookalike(term: Any, others: Iterable[Any]) -> Any:
    """Return another term that may be meant as this one, or None."""
    key = key_of(term)
    if isinstance(term, numbers.Number):
        return next((it for it in others if isinstance(it, numbers.Number) and it == term), None)
    if type(key) is not str:
        return None
    parts = _parts(key)
    for other in (it for it in others if isinstance(it, str)):
        if other == "a" and key == NAMESPACES["rdf"] + "type":
            return other
        if parts[-1] not in other.lower():
            continue
        if type(text := key_of(other)) is not str:
            is_alike = str(other) == key  # A literal.
        elif "://" in key and "://" in text:
            is_alike = _parts(text)[1:] == parts[1:]  # Two sites may use one name.
        else:
            is_alike = _parts(text)[-1] == parts[-1]
        if is_alike:
            return other
    return None


def _parts(name: str) -> list[str]:
    return re.split("[:/#]+", name.lower().strip("<> "))


class Numbering:
    """Numbers terms as they first occur, and keeps that spelling of each."""

    def __init__(self) -> None:
        self.terms: list[Any] = []
        self.codes: dict[Hashable, int] = {}  # By key.
        self._strings: dict[str, int] = {}  # Most terms are strings that have been seen before.

    def code(self, term: Hashable) -> int:
        if isinstance(term, str) and (known := self._strings.get(term)) is not None:
            return known
        code = self.codes.setdefault(key_of(term), len(self.terms))
        if code == len(self.terms):
            self.terms.append(term)
        if isinstance(term, str):
            self._strings[term] = code
        return code
