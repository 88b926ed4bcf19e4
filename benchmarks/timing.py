"""Timing rivals against each other on a machine whose speed drifts."""

import statistics
import time
from collections.abc import Callable, Sequence

ROUNDS = 3
SECONDS_A_ROUND = 0.2


def median_seconds(rivals: Sequence[Callable[[], object]]) -> list[float]:
    """The rivals take turns, so that a drifting clock speed affects them alike."""
    times: list[list[float]] = [[] for _ in rivals]
    for _ in range(ROUNDS):
        for rival, taken in zip(rivals, times, strict=True):
            time.sleep(SECONDS_A_ROUND)  # A BLAS's threads spin for a while after their work.
            end = time.perf_counter() + SECONDS_A_ROUND
            while (start := time.perf_counter()) < end:
                rival()
                taken.append(time.perf_counter() - start)
    return [statistics.median(taken) for taken in times]
