"""The movement study: recorded bots against draws of simulated humans, or against real ones."""

import lazy_loader

# __init__.pyi lists the names. Each loads its module on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
