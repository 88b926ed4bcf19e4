"""The headers that code tests for with `__has_include`, which no list of dependencies names."""

import re
from collections.abc import Iterator

_BUILT_IN = ("__has_include", "__has_include_next", "__has_include__", "__has_embed")
_DEFINITION = re.compile(r"#\s*define\s+(\w+)(?:\(([^)]*)\))?(.*)")
_LITERAL = r'<([^<>]+)>|"([^"]+)"'
_ARGUMENT = re.compile(rf"\s*\(\s*(?:{_LITERAL}|(\w+))\s*\)")
_DEFINED = re.compile(r"\bdefined\s*\(?\s*$")


def probed_names(directives: str) -> set[str] | None:
    """In whichever branch, and through macros that wrap the test. None if macros build a name."""
    names: set[str] = set()
    probes = list(_BUILT_IN)
    for probe in probes:
        for line in _lines_with(probe, directives):
            macro, parameters, body = "", [], line
            if definition := _DEFINITION.match(line):
                macro, body = definition[1], definition[3]
                parameters = [*re.findall(r"\w+", definition[2] or ""), "__VA_ARGS__"]
            elif not re.match(r"#\s*(el)?if\b", line):
                continue
            for use in re.finditer(rf"\b{probe}\b", body):
                if _DEFINED.search(body, 0, use.start()):
                    continue
                argument = _ARGUMENT.match(body, use.end())
                is_alias = macro and not body[use.end() :].lstrip().startswith("(")
                if is_alias or (argument and argument[3] in parameters):
                    if macro not in probes:
                        probes.append(macro)
                    continue
                if not argument:
                    return None
                angled, quoted, word = argument.groups()
                # Macros in angle brackets are replaced, except in a direct test.
                if angled and (macro or probe not in _BUILT_IN):
                    for part in re.findall(r"\w+", angled):
                        if part in parameters or _bodies(part, directives):
                            return None
                for text in _bodies(word, directives) if word else ():
                    if not (literal := re.fullmatch(_LITERAL, text)):
                        return None
                    names.add(literal[1] or literal[2])
                if not word:
                    names.add(angled or quoted)
    return names


def _lines_with(word: str, text: str) -> Iterator[str]:
    at = text.find(word)
    while at >= 0:
        end = text.find("\n", at)
        if end < 0:
            end = len(text)
        yield text[text.rfind("\n", 0, at) + 1 : end]
        at = text.find(word, end)


def _bodies(macro: str, directives: str) -> list[str]:
    """Of each definition of a macro that has no parameters."""
    definitions = filter(None, map(_DEFINITION.match, _lines_with(macro, directives)))
    return [d[3].strip() for d in definitions if d[1] == macro and d[2] is None]
