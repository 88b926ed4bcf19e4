"""Bringing about the tasks' outputs: from the cache, or through ninja."""
