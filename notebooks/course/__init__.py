"""What the notebooks share: tables, sliders and the exercises' checks."""

from .checking import check
from .showing import sliders, table

__all__ = ["check", "sliders", "table"]
