"""Times our code and its rival turn by turn, so that both meet the same machine."""

import os
from statistics import median
from time import perf_counter, process_time


def seconds(work, calls=1):
    start = perf_counter()
    for _ in range(calls):
        work()
    return (perf_counter() - start) / calls


def _cpu():
    """Of this process and its finished children."""
    return process_time() + sum(os.times()[2:4])


def _with_cpu(work, calls):
    start = _cpu()
    return seconds(work, calls), _cpu() - start


def race(label, ours, rival, target=None, rounds=21, calls=10):
    """Prints the median times and the median of the rounds' ratios, by the clock and by CPU time."""
    ours(), rival()
    times = [(*_with_cpu(ours, calls), *_with_cpu(rival, calls)) for _ in range(rounds)]
    mine, _, theirs, _ = (1e3 * median(column) for column in zip(*times, strict=True))
    ratio = median(one / other for one, _, other, _ in times)
    ratios = f"ratio {ratio:.2f} (CPU {median(one / (other or 1e-9) for _, one, _, other in times):.2f})"
    verdict = "" if target is None else f"  target {target}: {'met' if ratio <= target else 'MISSED'}"
    print(f"{label:<66}{mine:9.3f} ms against {theirs:9.3f} ms  {ratios}{verdict}", flush=True)


def check(label, figure, met):
    print(f"{label:<66}{figure}: {'met' if met else 'MISSED'}", flush=True)
