"""One batch of trials of each random quantity that a claim measures.

The modules of ``__init__.pyi`` are imported on first use, so that claims can be read without torch.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
