"""Plots, tables and documents."""

import lazy_loader

# `cx.plots` looks here, and the other reports should not pay for importing it.
__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["plots"])
