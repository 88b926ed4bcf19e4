"""Graphs, and searches in them."""

from cukernels._graph.graph import Graph, _restore, bfs, path, shortest_paths

# Pickles name these here.
__all__ = ["Graph", "_restore", "bfs", "path", "shortest_paths"]
