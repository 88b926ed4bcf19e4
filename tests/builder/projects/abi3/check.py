from demo import _core

assert _core.scale(21) == 42
assert _core.backend() == _core.__cuwheel__["backend"]
print(_core.backend())
