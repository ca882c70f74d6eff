"""The results of the bundled model `tiny` change only with ALGORITHM_VERSION."""

from tests.regression import update_golden
from tests.regression.comparison import read_output


def test_golden_results_belong_to_current_versions():
    assert read_output(update_golden.VERSIONS_PATH) == update_golden.get_versions(), (
        "run `python -m tests.regression.update_golden`"
    )


def test_results_match_golden_results(tmp_path):
    update_golden.write_results(tmp_path)
    assert update_golden.list_differences(tmp_path) == [], (
        "if the change is intended, increment ALGORITHM_VERSION and run "
        "`python -m tests.regression.update_golden`"
    )
