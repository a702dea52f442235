import json

import numpy as np
import pytest

import hdexplore as hd
from hdexplore.charts import dendrogram
from hdexplore.methods.correlation import correlations
from tests.charts.trees import above, chained_tree, with_findings


def nodes_of(*arguments, **options):
    payload = dendrogram.tree_payload(*arguments, **options)
    return {node["id"]: node for node in json.loads(json.dumps(payload, allow_nan=False))["nodes"]}


@pytest.fixture(scope="module")
def sample():
    data = hd.load_sample("lone_and_group")
    return data, hd.hierarchical_test(data)


@pytest.fixture(scope="module")
def large():
    return with_findings(chained_tree(50_000, chain=3000), [0], active=[0])


def test_every_tested_node_is_sent_with_its_p_value(sample):
    data, test = sample
    nodes = nodes_of(data, test)
    tested = np.flatnonzero(~np.isnan(test.p_adjusted))
    assert {k: n["p"] for k, n in nodes.items() if "p" in n} == {
        k: test.p_adjusted[k] for k in tested
    }
    assert len(nodes) > len(tested)


def test_parents_come_first_and_siblings_come_whole_and_in_order(sample):
    data, test = sample
    children = {-1: []}
    for node in nodes_of(data, test).values():
        children[node["parent"]].append(node["id"])
        children[node["id"]] = []
    assert children.pop(-1) == [test.tree.root]
    for node, sent in children.items():
        assert sent in ([], test.tree.children(node).tolist())


def test_sizes_names_and_truth_are_those_of_the_members(sample):
    data, test = sample
    nodes = nodes_of(data, test)
    for node in nodes.values():
        members = list(test.members(node["id"]))
        assert node["size"] == len(members)
        assert node.get("truth", 0) == np.count_nonzero(data.truth[members])
        assert set(node.get("names", [])) <= set(members)
    named = {k: tuple(node["names"]) for k, node in nodes.items() if node.get("finding")}
    assert named == test.findings["variables"].to_dict()


def test_only_the_open_part_of_a_large_tree_is_sent(large):
    data, test = large
    tested = np.count_nonzero(~np.isnan(test.p_adjusted))
    assert tested < len(nodes_of(data, test)) <= tested + dendrogram.SPARE_NODES + 100


def test_whatever_is_on_screen_can_be_opened_without_waiting(large):
    data, test = large
    opened = []
    node = int(test.tree.children(above(test.tree, 0, 14))[1])
    while len(test.tree.children(node)):
        assert set(test.tree.children(node)) <= nodes_of(data, test, opened).keys()
        opened.append(node)
        node = int(test.tree.children(node)[-1])
    assert len(opened) > 10


def test_a_chain_is_sent_ahead_as_far_as_the_budget_goes():
    data, test = with_findings(chained_tree(4000, chain=3000), [])
    nodes = nodes_of(data, test)
    links = [node for node in nodes.values() if "heir" in node]
    assert 500 < len(links) < len(nodes) < dendrogram.SPARE_NODES + 10
    assert all(node["heir"] == node["id"] - 1 for node in links)


def test_a_variable_that_is_looked_for_is_sent_with_the_way_to_it(large):
    data, test = large
    assert 30_000 not in nodes_of(data, test)
    node = (nodes := nodes_of(data, test, found=data.names[30_000]))[30_000]
    assert node["names"] == [data.names[30_000]]
    while node["parent"] >= 0:
        node = nodes[node["parent"]]
    assert node["id"] == test.tree.root


def test_identical_columns_are_found_in_one_leaf():
    x = np.random.default_rng(0).standard_normal((30, 6))
    x[:, 4] = x[:, 1]
    data = hd.Dataset.from_arrays(x, x[:, 0] + x[:, 2] ** 2, names=list("abcdef"))
    test = hd.hierarchical_test(data)
    leaf = dendrogram.leaf_of(data, test.tree, "e")
    assert test.members(leaf) == ("b", "e")
    assert nodes_of(data, test, found="e")[leaf]["leaf"]


def test_findings_are_told_apart_by_size_and_by_truth():
    tree = chained_tree(1024, chain=0)
    findings = [0, above(tree, 8, 2), above(tree, 256, 8), 1000]
    data, test = with_findings(tree, findings, active=[0, 9, 300])
    nodes = nodes_of(data, test)
    assert [k for k, node in nodes.items() if node.get("vague")] == [findings[2]]
    assert [k for k, node in nodes.items() if node.get("wrong")] == [1000]
    table = dendrogram.findings_table(data, test)
    assert table["verdict"].tolist() == [
        "found alone",
        "found as a group",
        "signal present, not located",
        "false finding",
    ]
    assert table["true_members"].tolist() == [*(data.names[j] for j in (0, 9, 300)), ""]


def test_the_details_of_a_large_group_are_bounded(large):
    data, test = large
    root = test.tree.root
    mapped = dendrogram.mapped_members(data, test.tree, root)
    group = dendrogram.group_payload(data, test.tree, root, correlations(data, mapped))
    assert len(set(mapped)) == dendrogram.MOST_MAPPED
    assert len(group["members"]) == dendrogram.MOST_MEMBERS
    assert group["trueMembers"] == [data.names[0]]
    expected = data.to_frame()[group["mapped"]].corr()
    np.testing.assert_allclose(group["correlations"], expected, atol=0.0051)
