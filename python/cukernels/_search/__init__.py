"""Vector search: the indexes, and their files."""

from cukernels._search.cosine import cosine_similarity
from cukernels._search.index import SearchIndex

# Pickles name these here.
__all__ = ["SearchIndex", "cosine_similarity"]
