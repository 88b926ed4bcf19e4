cimport native


def backend():
    return native.backend().decode()


def scale(int x):
    return native.scale(x)
