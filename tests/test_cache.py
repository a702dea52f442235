import sys

import numpy as np
import pandas as pd

import hdexplore as hd
from hdexplore.cache import Cache, weigh

MB = 1_000_000


def megabyte():
    return np.zeros(MB, np.uint8)


def filled(cache, **values):
    for key, value in values.items():
        cache[key] = value
        cache.trim()
    return cache


def kept(cache, keys):
    def holds(key):
        try:
            cache[key]
        except KeyError:
            return False
        return True

    return "".join(filter(holds, keys))


def test_the_least_recently_used_goes_first():
    cache = filled(Cache(3 * MB), a=megabyte(), b=megabyte(), c=megabyte())
    cache["a"]
    assert kept(filled(cache, d=megabyte()), "abcd") == "acd"


def test_what_results_share_counts_once():
    data = megabyte()
    cache = filled(Cache(1.5 * MB), a=[data], b={"data": data}, c=data[::2])
    assert kept(cache, "abc") == "abc"


def test_shared_data_stay_counted_when_the_first_to_hold_them_goes():
    data = megabyte()
    cache = filled(Cache(1.5 * MB), a=[data], b=[data], c=megabyte())
    assert kept(cache, "abc") == "c"


def test_growth_after_storing_is_counted():
    growing = []
    cache = filled(Cache(1.5 * MB), a=growing, b=megabyte())
    growing.append(megabyte())
    cache.trim()
    assert kept(cache, "ab") == "b"


def test_a_value_past_the_budget_displaces_nothing():
    cache = filled(Cache(1.5 * MB), a=megabyte(), b=[megabyte(), megabyte()])
    assert kept(cache, "ab") == "a"


def test_the_number_of_entries_is_capped():
    assert kept(filled(Cache(MB, entries=2), a=1, b=2, c=3), "abc") == "bc"


def test_a_view_weighs_as_much_as_the_array_behind_it():
    assert weigh(megabyte()[:10], {}) == MB


def test_a_table_is_weighed_once_with_its_text():
    numbers = np.zeros((1000, 125))
    table = pd.DataFrame(numbers, [f"{i:01000}" for i in range(1000)], copy=False)
    assert 2 * MB < weigh([table, numbers], {}) < 2.3 * MB


def test_a_data_set_weighs_its_values_its_design_and_what_that_remembers():
    data = hd.simulate(n=250, p=500)
    assert MB < weigh(data, {}) < 1.2 * MB
    data.design.remember("anything", megabyte)
    assert 3.5 * MB < weigh(data, {}) < 3.8 * MB


def test_a_mapped_file_weighs_next_to_nothing(tmp_path):
    mapped = np.memmap(tmp_path / "calls.bed", np.uint8, "w+", shape=MB)
    assert weigh(mapped[3:].reshape(1, -1), {}) < MB / 100


def test_many_names_are_weighed_from_a_sample():
    names = [f"rs{j}" for j in range(50_000)]
    whole = sum(8 + sys.getsizeof(name) for name in names)
    for holder in (names, tuple(names), np.array(names, object)):
        assert 0.95 < weigh(holder, counted := {}) / whole < 1.05
        assert len(counted) == 1
