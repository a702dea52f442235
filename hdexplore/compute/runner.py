"""The jobs and the stored results that all visitors of this server share."""

from hdexplore.cache import Cache
from hdexplore.jobs import Runner, Visitor
from hdexplore.limits import CACHE_BYTES

_runner = Runner(Cache(CACHE_BYTES.value))

fetch = _runner.fetch
stop_all = _runner.stop_all


def new_visitor() -> Visitor:
    """Someone to ask for results, with nothing asked so far."""
    return Visitor(_runner)
