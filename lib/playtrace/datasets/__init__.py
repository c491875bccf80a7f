"""Data by name: the recorded bots, people's own recordings, and the public data sets."""

import lazy_loader

# __init__.pyi lists the names. Each loads its module on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
