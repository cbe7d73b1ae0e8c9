"""Links the names that pages use to the entries of a list, where that is safe without a model."""

from engine.mapping.linking.entities import EntityList, Match
from engine.mapping.linking.loading import load_list

__all__ = ["EntityList", "Match", "load_list"]
