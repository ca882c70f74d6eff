"""Downloads and cache lookups, against a mock Hub."""

import hashlib
import threading
import time

import pytest
from huggingface_hub import constants, hf_hub_download

from nsp_runtime import ModelError
from nsp_runtime.encoder.checkpoint import find_weights_file
from nsp_runtime.encoder.config import EncoderEntry
from nsp_runtime.encoder.loading import (
    create_encoder_entry,
    get_encoder_fingerprint,
    resolve_encoder_path,
)
from tests.encoder.mock_hub import COMMIT, REPOSITORY, MockHub

SAFETENSORS, PICKLE = "model.safetensors", "pytorch_model.bin"


@pytest.fixture
def hub(esm1b_directory, tmp_path, monkeypatch):
    """A Hub whose repository has both weights files, and an empty local cache."""
    files = {path.name: path.read_bytes() for path in esm1b_directory.iterdir()}
    with MockHub(files | {PICKLE: b"pickled weights"}) as server:
        url_template = constants.HUGGINGFACE_CO_URL_TEMPLATE
        overrides = {
            "ENDPOINT": server.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": url_template.replace(
                constants.ENDPOINT, server.url
            ),
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_ETAG_TIMEOUT": 60,
            "HF_HUB_DOWNLOAD_TIMEOUT": 60,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": True,
        }
        for name, value in overrides.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.setattr(time, "sleep", lambda _: None)  # The client's backoff.
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def resolve_weights(hub, tmp_path):
    """Resolve an entry that pins the file `pinned_name`; return its weights file."""

    def resolve_pinned_weights(pinned_name=SAFETENSORS):
        sha256 = hashlib.sha256(hub.files[pinned_name]).hexdigest()
        entry = EncoderEntry(REPOSITORY, sha256, (3,), COMMIT)
        return find_weights_file(resolve_encoder_path(entry, tmp_path))

    return resolve_pinned_weights


def populate_cache(hub, *names):
    for name in names:
        hf_hub_download(REPOSITORY, name, revision=COMMIT)
    hub.requested_names.clear()


def test_entry_pins_commit_and_safetensors_checksum(hub):
    entry = create_encoder_entry(REPOSITORY, [])
    expected_sha256 = hashlib.sha256(hub.files[SAFETENSORS]).hexdigest()
    assert (entry.revision, entry.sha256) == (COMMIT, expected_sha256)


def test_server_error_does_not_download_pickle(hub, resolve_weights):
    hub.unavailable_names = {SAFETENSORS}
    with pytest.raises(ModelError, match=r"HTTP 503.*try again"):
        resolve_weights()
    assert PICKLE not in hub.requested_names


def test_download_succeeds_after_server_error(hub, resolve_weights):
    hub.unavailable_names = {SAFETENSORS}
    with pytest.raises(ModelError):
        resolve_weights()
    hub.unavailable_names = set()
    assert resolve_weights().read_bytes() == hub.files[SAFETENSORS]


def test_cache_with_only_pickle_downloads_safetensors(hub, resolve_weights):
    populate_cache(hub, "config.json", PICKLE)
    assert resolve_weights().read_bytes() == hub.files[SAFETENSORS]


def test_pinned_pickle_is_used_without_requests(hub, resolve_weights):
    populate_cache(hub, "config.json", PICKLE)
    assert resolve_weights(PICKLE).name == PICKLE
    assert hub.requested_names == []


def test_repository_without_safetensors_downloads_pickle(hub, resolve_weights):
    del hub.files[SAFETENSORS]
    assert resolve_weights(PICKLE).read_bytes() == hub.files[PICKLE]


def test_complete_cache_is_used_without_requests(hub, resolve_weights):
    populate_cache(hub, "config.json", SAFETENSORS)
    assert resolve_weights().name == SAFETENSORS
    assert hub.requested_names == []


def test_fingerprint_downloads_only_config(hub, tmp_path):
    entry = EncoderEntry(REPOSITORY, "0" * 64, (3,), COMMIT)
    assert get_encoder_fingerprint(entry, tmp_path)["config"]["hidden_size"] == 64
    assert set(hub.requested_names) == {"config.json"}


@pytest.mark.usefixtures("hub")
@pytest.mark.parametrize(
    ("source", "revision", "message"),
    [
        ("lab/encodr", "main", "'lab/encodr': there is no such local path or"),
        ("/missing/encoder.pt", "main", "there is no such local path or"),
        (REPOSITORY, "v9", "no revision 'v9'"),
    ],
)
def test_mistyped_source_is_not_reported_as_network_failure(source, revision, message):
    with pytest.raises(ModelError, match=message):
        create_encoder_entry(source, [], revision)


def test_repository_without_weights_is_reported(hub):
    del hub.files[SAFETENSORS], hub.files[PICKLE]
    with pytest.raises(ModelError, match="the repository lacks"):
        create_encoder_entry(REPOSITORY, [])


def test_offline_mode_suggests_installing(resolve_weights, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match="nsp models install"):
        resolve_weights()


def test_unwritable_cache_names_hf_home(resolve_weights, tmp_path):
    (tmp_path / "cache").write_text("a file, not a directory")
    with pytest.raises(ModelError, match="set HF_HOME"):
        resolve_weights()


@pytest.mark.parametrize("name", ["HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"])
def test_overflowing_timeout_is_restored(name, resolve_weights, monkeypatch):
    monkeypatch.setattr(constants, name, 10**12)
    assert resolve_weights().name == SAFETENSORS
    assert getattr(constants, name) == 10**12


def test_download_is_verified_against_sha256(hub, tmp_path):
    entry = EncoderEntry(REPOSITORY, "0" * 64, (3,), COMMIT)
    with pytest.raises(ModelError, match="expected 000000000000"):
        resolve_encoder_path(entry, tmp_path)
