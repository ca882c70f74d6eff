"""Binary trees whose leaves are the localization classes."""

from collections.abc import Collection, Mapping

from nsp_runtime.localization.labels import Domain

Tree = Mapping[str, tuple[str, str]]
"""The two children of each internal node. Parents precede their children."""

TREES: dict[Domain, Tree] = {
    # The upper levels and the soluble secretory subtree are LocTree2's. In the other
    # subtrees, classes with similar sorting signals are siblings.
    "eukaryota": {
        "eukaryota": ("membrane-spanning", "soluble"),
        "membrane-spanning": ("secretory membrane", "non-secretory membrane"),
        "secretory membrane": ("endoplasmic reticulum membrane", "post-ER membrane"),
        "post-ER membrane": ("golgi apparatus membrane", "post-Golgi membrane"),
        "post-Golgi membrane": ("plasma membrane", "vacuole membrane"),
        "non-secretory membrane": ("nucleus membrane", "metabolic organelle membrane"),
        "metabolic organelle membrane": (
            "peroxisome membrane",
            "endosymbiont membrane",
        ),
        "endosymbiont membrane": ("mitochondrion membrane", "chloroplast membrane"),
        "soluble": ("secretory", "non-secretory"),
        "secretory": ("endoplasmic reticulum", "post-ER"),
        "post-ER": ("secreted", "golgi apparatus"),
        "non-secretory": ("nucleus or cytoplasm", "other organelle"),
        "nucleus or cytoplasm": ("nucleus", "cytoplasm"),
        "other organelle": ("peroxisome or vacuole", "endosymbiont"),
        "peroxisome or vacuole": ("peroxisome", "vacuole"),
        "endosymbiont": ("mitochondrion", "any plastid"),
        "any plastid": ("chloroplast", "plastid"),
    },
    "bacteria": {
        "bacteria": ("cytoplasm", "not cytoplasm"),
        "not cytoplasm": ("inner membrane", "exported"),
        "exported": ("periplasm", "beyond the periplasm"),
        "beyond the periplasm": ("outer membrane", "outside the cell"),
        "outside the cell": ("fimbrium", "secreted"),
    },
    "archaea": {
        "archaea": ("cytoplasm", "not cytoplasm"),
        "not cytoplasm": ("plasma membrane", "secreted"),
    },
}

TREES_WITH_CELL_WALL: dict[Domain, Tree] = TREES | {
    "bacteria": {
        **TREES["bacteria"],
        "outside the cell": ("cell surface", "secreted"),
        "cell surface": ("cell wall", "fimbrium"),
    },
    "archaea": {
        **TREES["archaea"],
        "not cytoplasm": ("plasma membrane", "outside the cell"),
        "outside the cell": ("cell wall", "secreted"),
    },
}


def get_leaves(tree: Tree, node: str) -> list[str]:
    """Return the classes below `node`, or `node` itself if it is a leaf."""
    if node not in tree:
        return [node]
    return [leaf for child in tree[node] for leaf in get_leaves(tree, child)]


def prune_tree(tree: Tree, classes: Collection[str]) -> Tree:
    """Remove the leaves that are not in `classes`, and collapse single-child nodes."""
    pruned_tree: dict[str, tuple[str, str]] = {}

    def collapse_node(node: str) -> list[str]:
        """Return the node that replaces `node`, in a list that is empty if none."""
        if node not in tree:
            return [node] if node in classes else []
        match [name for child in tree[node] for name in collapse_node(child)]:
            case [first, second]:
                pruned_tree[node] = first, second
                return [node]
            case remaining_children:
                return remaining_children

    if tree:
        collapse_node(next(iter(tree)))
    return {node: pruned_tree[node] for node in tree if node in pruned_tree}
