"""The releases that a result was computed with."""

import platform
from importlib.metadata import version

_PACKAGES = ("ntk-checks", "sympy", "mpmath", "python-flint", "numpy", "scipy", "torch", "hypothesis")


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
