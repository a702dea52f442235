import os

import numpy as np
import pytest

import hdexplore as hd
from hdexplore import compute


def result(request, visitor=None):
    visitor = visitor or compute.new_visitor()
    job = visitor.ask(request)
    assert job.finished.wait(300)
    assert job.error is None
    return job.result


@pytest.fixture(scope="module")
def data():
    return hd.simulate(n=40, p=30, active=2, rng=5)


@pytest.mark.parametrize("changed", ["x", "y", "covariates"])
def test_large_data_sets_that_differ_in_one_cell_share_no_result(changed):
    rng = np.random.default_rng(0)
    shapes = {"x": (50, 12_000), "y": (50,), "covariates": (50, 1)}
    arrays = {name: rng.standard_normal(shape) for name, shape in shapes.items()}
    one = hd.Dataset.from_arrays(**arrays)
    first = result(compute.path(one))
    cell = (7, one.names.index(first.entered.columns[0])) if changed == "x" else 7
    arrays[changed][cell] += 0.01
    other = hd.Dataset.from_arrays(**arrays)
    second = result(compute.path(other))
    assert not second.entered.equals(first.entered)
    assert second.entered.equals(hd.lasso_path(other).entered)
    for request in (compute.cross_validation, compute.intervals, compute.hierarchy):
        assert request(one) != request(other)


def test_equal_data_share_a_result(data):
    again = hd.simulate(n=40, p=30, active=2, rng=5)
    assert result(compute.intervals(data)) is result(compute.intervals(again))


def test_every_setting_is_in_the_key(data):
    sources = [
        compute.hierarchy(data),
        compute.hierarchy(data, 0.3),
        compute.hierarchy(data, method="max"),
        compute.hierarchy(data, rule="size"),
        compute.hierarchy(data, tree="complete"),
        compute.hierarchy(data, tree={"x1": "a", "x2": "a"}),
        compute.hierarchy(data, tree={"x1": "a", "x3": "a"}),
    ]
    test = result(sources[0])
    requests = [
        compute.intervals(data),
        compute.intervals(data, "classic"),
        compute.intervals(data, lam=0.3),
        compute.intervals(data, variables=("x1",)),
        compute.intervals(data, variables=("x2",)),
        *sources,
        *(compute.hierarchy_at(source, test, alpha) for source in sources for alpha in (0.01, 0.1)),
        *(compute.r_squared(source, test, node) for source in sources for node in (0, 1)),
        *(compute.detectable(source, at) for source in sources for at in (test, test.at(0.1))),
        *(compute.path(data, estimator) for estimator in ("lasso", "ridge")),
        compute.simulation(rng=1),
        compute.simulation(rng=2),
        compute.simulation(data, rng=2),
    ]
    assert len({request.key for request in requests}) == len(requests)


def test_two_visitors_uploading_one_name_at_once_each_get_their_own():
    visitors = {name: compute.new_visitor() for name in ("alice", "bob")}
    files = {}
    for name, visitor in visitors.items():
        rows = "".join(f"{i**2 / 7},{np.sin(i)}\n" for i in range(20))
        file = compute.uploaded_file("source", [("table.csv", f"y,{name}\n{rows}".encode())])
        files[name] = compute.table({"source": file}, {"source": file.run()})
        visitor.ask(files[name])
    for name, visitor in visitors.items():
        table = result(files[name], visitor)
        assert result(compute.table_dataset(files[name], table), visitor).names == (name,)


def test_a_simulation_on_equal_data_does_not_carry_anothers_notes(data):
    x, y = np.vstack([data.values, data.values[0]]), np.append(data.y, np.nan)
    ids = [*data.sample_ids, "private_id"]
    theirs = hd.Dataset.from_arrays(x, y, sample_ids=ids)
    mine = hd.Dataset.from_arrays(data.values, data.y)
    assert theirs.digest == mine.digest
    assert "private_id" in " ".join(result(compute.simulation(theirs)).notes)
    assert "private_id" not in " ".join(result(compute.simulation(mine)).notes)


def test_equal_numbers_do_not_carry_anothers_notes_into_a_result(data):
    x, y = np.vstack([data.values, data.values[0]]), np.append(data.y, np.nan)
    theirs = hd.Dataset.from_arrays(x, y, sample_ids=[*data.sample_ids, "private_id"])
    mine = hd.Dataset.from_arrays(data.values, data.y)
    assert "private_id" in " ".join(result(compute.hierarchy(theirs)).data.notes)
    assert result(compute.hierarchy(mine)).data.notes == mine.notes


def test_a_default_that_is_spelled_out_is_the_same_request(data):
    assert compute.hierarchy(data, rule="size", tree="average") == compute.hierarchy(
        data, rng=0, rule="size"
    )


def test_a_file_replaced_by_one_of_the_same_time_is_read_again(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("y,x\n1,2\n")
    before, then = compute.local_file("source", path), path.stat()
    path.write_text("y,x\n1,2\n3,4\n")
    os.utime(path, ns=(then.st_atime_ns, then.st_mtime_ns))
    assert compute.local_file("source", path) != before
