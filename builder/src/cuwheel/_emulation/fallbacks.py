"""Taking the host's branch of a function whose branch for the GPU cannot be emulated."""

import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from itertools import groupby

from cuwheel._emulation import conditionals, passes
from cuwheel._emulation.passes import Change
from cuwheel._emulation.tokens import Tokens, unquoted

_COMPLAINS = re.compile(
    r"\b(__assert_fail|__assert_rtn|printf|__trap|abort|exit|throw)\b[^;]*;|\( void \) \w+ ;"
)
_IDLE = re.compile(r"return|void|static_cast|bool|true|false|nullptr|__null|do|while|if")


class Merged:
    """The two passes as one text, from which changes can be taken back."""

    def __init__(self, host: Tokens, device: Tokens) -> None:
        self._host, self._device = host, device
        self._changes = passes.changes(host, device)
        self.notes: list[str] = []
        """A line for each declaration that has lost the GPU's branch."""

    def text(self) -> str:
        return self._host.spliced((change.replaced, change.text) for change in self._changes)

    def give_up(self, places: Collection[tuple[str, int]], reason: str) -> bool:
        """On the device's text at these lines. False if there is none. Raises Refusal."""
        lost = [change for change in self._changes if self._is_at(change, places)]
        for change in lost:  # It grows by those that use what only the device had.
            lost += [c for c in self._changes if c not in lost and self._uses(c, change.adds)]
        if lost:
            # The host's branch may call what only it declares.
            kept = [c for c in self._changes if c.text and c not in lost]
            self._changes = [*kept, *(s for change in lost for s in self._stop(change, reason))]
        return bool(lost)

    def _is_at(self, change: Change, places: Collection[tuple[str, int]]) -> bool:
        if not change.origin:
            return False
        file, lines = self._device.lines(change.origin)
        return any(unquoted(file) == name and line in lines for name, line in places)

    def _uses(self, change: Change, names: Collection[str]) -> bool:
        return any(self._device[at] in names for at in change.origin)

    def _stop(self, change: Change, reason: str) -> Iterator[Change]:
        """Makes the function fail when a kernel calls it, unless the host's does the same work."""
        if not change.bodies:
            if not change.adds or not change.adds.isdisjoint(self._host.words):
                file, line = self._device.place(change.origin.start)
                what = "this declaration is emulated as the host sees it"
                self.notes.append(f"{unquoted(file)}:{line}: warning: {what}: {reason}")
            return
        ours, theirs = change.bodies
        file, lines = self._device.lines(theirs)
        conditionals.check_branches(file, [lines], only_inside=True)
        place = f"{unquoted(file)}:{lines.start}: warning:"
        if conditionals.names_the_emulation(file, lines):
            return
        if self._is_fallback(ours, theirs):
            self.notes.append(f"{place} this function is emulated as the host sees it: {reason}")
            return
        self.notes.append(f"{place} a kernel that runs this function will fail: {reason}")
        yield Change(ours[:1], "{ if (::cuwheel::on_device()) ::cuwheel::not_emulated();")

    def _is_fallback(self, ours: range, theirs: range) -> bool:
        host, device = _by_line(self._host, ours), _by_line(self._device, theirs)
        hunks = SequenceMatcher(None, host, device, autojunk=False).get_opcodes()
        return all(
            _does_work(host[start:end]) or not _does_work(device[first:last])
            for _, start, end, first, last in hunks
        )


def _by_line(tokens: Tokens, span: range) -> list[str]:
    return [" ".join(tokens[at] for at in line) for _, line in groupby(span, tokens.place)]


def _does_work(lines: list[str]) -> bool:
    """Whether they do more than complain, or return a constant."""
    text = re.sub(r"\( static_cast < bool > [^;]*__assert_fail", "__assert_fail", " ".join(lines))
    return not all(map(_IDLE.fullmatch, re.findall(r"\b[^\W\d]\w*", _COMPLAINS.sub("", text))))
