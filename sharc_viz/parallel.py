"""Compiled kernels, and the threads that run them.

Kernels release the GIL and run on a plain thread pool. Numba's own parallel loops abort the process when
two threads enter them at once, as two browser tabs would.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numba

Result = TypeVar("Result")

# Reordered sums vectorize. The other fast-math flags would make NaN and infinity undefined.
# Kernels allocate nothing, so they can do without the reference counts over which threads would fight.
kernel = numba.njit(
    nogil=True, cache=True, fastmath={"reassoc", "contract", "nsz"}, error_model="numpy", forceinline=True, _nrt=False
)

THREADS = int(os.environ.get("SHARC_VIZ_THREADS", numba.config.NUMBA_NUM_THREADS))
_MOST_SLICES = 64
_pool = ThreadPoolExecutor(THREADS, thread_name_prefix="kernel")


def in_slices(work: Callable[[int, int], Result], size: int, smallest: int) -> list[Result]:
    """Call `work(start, stop)` in parallel, on slices that cover `range(size)`.

    The slices do not depend on the number of threads, so neither does the result.
    """
    step = max(smallest, -(-size // _MOST_SLICES))
    if size <= step:
        return [work(0, size)]
    return list(_pool.map(lambda start: work(start, min(start + step, size)), range(0, size, step)))
