"""The class trees."""

import pytest

from nsp_runtime.localization.hierarchy import TREES, get_leaves, prune_tree
from nsp_runtime.localization.labels import CLASSES


@pytest.mark.parametrize(
    ("domain", "class_count"), [("eukaryota", 18), ("bacteria", 6), ("archaea", 3)]
)
def test_leaves_are_loctree_classes(domain, class_count):
    leaves = get_leaves(TREES[domain], domain)
    assert sorted(leaves) == sorted(CLASSES[domain])
    assert len(leaves) == class_count


def test_pruning_collapses_single_child_nodes():
    pruned_tree = prune_tree(TREES["bacteria"], {"cytoplasm", "periplasm", "secreted"})
    assert list(pruned_tree.items()) == [
        ("bacteria", ("cytoplasm", "exported")),
        ("exported", ("periplasm", "secreted")),
    ]
