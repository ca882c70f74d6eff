"""The GO terms of the localization classes."""

from nsp_runtime.localization.labels import GO_TERMS
from tests.support import TEST_DATA_DIRECTORY, read_table


def test_go_term_names_match_gene_ontology():
    rows = read_table(TEST_DATA_DIRECTORY / "biology" / "go-terms.tsv")
    expected_names = {row["id"]: row["name"] for row in rows}
    for terms in GO_TERMS.values():
        for term in terms:
            assert term.name == expected_names[term.id]
