"""Encoder files from the Hugging Face Hub and its local cache."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock

from huggingface_hub import (
    _CACHED_NO_EXIST,
    constants,
    errors,
    hf_hub_download,
    try_to_load_from_cache,
)

from nsp_runtime.encoder.checkpoint import (
    PICKLED_WEIGHTS,
    SAFETENSORS_WEIGHTS,
    find_weights_file,
)
from nsp_runtime.encoder.config_file import HUB_CONFIG
from nsp_runtime.errors import ModelError
from nsp_runtime.io.metadata import compute_sha256, verify_file

_TIMEOUT_CONSTANTS = ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT")
_MAX_TIMEOUT_SECONDS = 86_400
_TIMEOUT_LOCK = Lock()


def resolve_snapshot(repository: str, revision: str | None, sha256: str) -> Path:
    """Return the cache directory of an encoder, downloading any missing file.

    A complete cache is used without a request to the Hub. A download is verified
    against `sha256`.
    """
    config_path = _find_cached_file(repository, HUB_CONFIG, revision)
    if config_path and _has_cached_weights(repository, revision, sha256):
        return config_path.parent
    directory = download_snapshot(repository, revision)
    verify_file(find_weights_file(directory), sha256)
    return directory


def resolve_config_file(repository: str, revision: str | None) -> Path:
    """Return the cached config.json, downloading it without the weights if missing."""
    if config_path := _find_cached_file(repository, HUB_CONFIG, revision):
        return config_path
    with _limit_timeouts(), _translate_download_errors(repository, revision):
        return Path(hf_hub_download(repository, HUB_CONFIG, revision=revision))


def download_snapshot(repository: str, revision: str | None) -> Path:
    """Download config.json and the weights, and return their cache directory."""
    with _limit_timeouts(), _translate_download_errors(repository, revision):
        config_path = hf_hub_download(repository, HUB_CONFIG, revision=revision)
        directory = Path(config_path).parent
        try:
            hf_hub_download(repository, SAFETENSORS_WEIGHTS, revision=revision)
        except errors.RemoteEntryNotFoundError:
            # Only a 404 shows that the repository has no safetensors file. Network
            # failures and 5xx responses raise LocalEntryNotFoundError.
            hf_hub_download(repository, PICKLED_WEIGHTS, revision=revision)
    return directory


def _find_cached_file(repository: str, name: str, revision: str | None) -> Path | None:
    path = try_to_load_from_cache(repository, name, revision=revision)
    return Path(path) if isinstance(path, str) else None


def _has_cached_weights(repository: str, revision: str | None, sha256: str) -> bool:
    status = try_to_load_from_cache(repository, SAFETENSORS_WEIGHTS, revision=revision)
    if isinstance(status, str):
        return True
    # Other software may have cached only the pickle of a repository that has both.
    pickle_path = _find_cached_file(repository, PICKLED_WEIGHTS, revision)
    return pickle_path is not None and (
        status is _CACHED_NO_EXIST or compute_sha256(pickle_path) == sha256
    )


@contextmanager
def _limit_timeouts() -> Iterator[None]:
    """Cap the Hub client's timeouts at _MAX_TIMEOUT_SECONDS, then restore them.

    Sites with a mirror set timeouts of decades, which overflow the HTTP client. The
    client's arguments cannot override these module constants.
    """
    with _TIMEOUT_LOCK:
        timeouts = {name: getattr(constants, name) for name in _TIMEOUT_CONSTANTS}
        try:
            for name, seconds in timeouts.items():
                setattr(constants, name, min(seconds, _MAX_TIMEOUT_SECONDS))
            yield
        finally:
            for name, seconds in timeouts.items():
                setattr(constants, name, seconds)


@contextmanager
def _translate_download_errors(repository: str, revision: str | None) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The HTTP client's exception types vary by version.
        reason = _describe_download_error(error, revision)
        raise ModelError(
            f"cannot download the encoder {repository!r}: {reason}"
        ) from error


def _describe_download_error(error: Exception, revision: str | None) -> str:
    match error:
        case errors.GatedRepoError():
            return "the repository is gated; set HF_TOKEN to a token with access to it"
        case errors.RepositoryNotFoundError() | errors.HFValidationError():
            return (
                "there is no such local path or Hugging Face repository; check the "
                "spelling, or set HF_TOKEN if the repository is private"
            )
        case errors.RevisionNotFoundError():
            return f"the repository has no revision {revision!r}"
        case errors.RemoteEntryNotFoundError():
            return (
                f"the repository lacks {HUB_CONFIG}, or both {SAFETENSORS_WEIGHTS} "
                f"and {PICKLED_WEIGHTS}"
            )
        case OSError(filename=filename) if filename is not None:
            return (
                f"cannot write {filename} ({error.strerror}); set HF_HOME to a "
                "writable directory"
            )
    return (
        f"the request to the Hugging Face Hub failed ({_summarize_cause(error)}); try "
        "again, or run `nsp models install` on a machine with network access and pass "
        "its output directory to --model"
    )


def _summarize_cause(error: Exception) -> str:
    cause = error.__cause__ or error
    if isinstance(cause, errors.HfHubHTTPError):
        return f"HTTP {cause.response.status_code}"
    if isinstance(cause, OSError) and cause.strerror:
        return cause.strerror
    return type(cause).__name__
