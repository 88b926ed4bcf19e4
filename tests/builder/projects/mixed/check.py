import toplevel
from demo import plain

backend, scaled = toplevel.stamped()
assert (plain.stamp, scaled) == (7, 14)
try:
    from demo._extra import add_stamp
except ImportError:
    assert backend == "cpu"
else:
    assert add_stamp(1) == 8
print(backend)
