"""`explore`, which reaches the dashboard only when it is asked for."""

from components.notebook import explore  # noqa: TID251

__all__ = ["explore"]
