"""Validation of the localization options."""

import pytest

from nsp_runtime.errors import InputError
from nsp_runtime.localization.config import LocalizationConfig


@pytest.mark.parametrize(
    ("parameter_name", "value"),
    [
        ("organism", "human"),
        ("method", "blast"),
        ("profile_database", "uniref50"),
        ("profile_svms", "svms"),
    ],
)
def test_invalid_option_error_names_parameter_and_value(parameter_name, value):
    with pytest.raises(InputError, match=f"{parameter_name} '{value}'"):
        LocalizationConfig(**{"organism": "animal", parameter_name: value})
