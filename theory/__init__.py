"""What the mathematics says: a search proposes, a checker decides, python-flint encloses.

The public names are those of ``__init__.pyi``. Each is imported on first use.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
