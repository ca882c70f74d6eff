"""The entry point of `nsp`, and its exit statuses."""

import errno
import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from nsp_runtime.errors import NspError, is_out_of_gpu_memory, is_out_of_host_memory

OUT_OF_MEMORY_STATUS = 137
"""128 + SIGKILL, as after an out-of-memory kill, so one rule resubmits both."""
_INTERRUPTED_STATUS = 128 + signal.SIGINT
_ADVICE_BY_ERRNO = {
    **dict.fromkeys(
        (errno.ENOSPC, errno.EDQUOT, errno.EFBIG),
        "free disk space, or choose another --output or TMPDIR",
    ),
    **dict.fromkeys(
        (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EEXIST),
        "choose another path, or change its permissions",
    ),
}
_EXTRAS_BY_MODULE = {"gemmi": "dataset"}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A failure prints one line."""
    # Imported here: OpenBLAS reads the thread limits of `run` when NumPy is imported.
    from nsp_runtime.cli.commands import nsp

    try:
        nsp.main(arguments, "nsp", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        return _report_error(error.format_message(), error.exit_code)
    except click.Abort:
        return _report_error("interrupted", _INTERRUPTED_STATUS)
    except Exception as error:
        if is_out_of_host_memory(error):
            return _report_error(
                "out of memory; allocate more memory, or use fewer --threads or a "
                "smaller --model",
                OUT_OF_MEMORY_STATUS,
            )
        if (message := _describe_error(error)) is None:
            raise
        return _report_error(message)
    return 0


def run() -> NoReturn:
    """The entry point of the `nsp` process."""
    # WorkerPool provides the parallelism. No library may start a thread per host core.
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # A scheduler's SIGTERM unwinds the stack like Ctrl-C, which removes staged files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    logger = logging.getLogger("nsp_runtime")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    status = main()
    # Collecting torch's objects at shutdown would only delay the exit. Triton, which
    # torch imports for training, prints uncollected objects as leaks.
    if "triton" not in sys.modules:
        gc.freeze()
    sys.exit(status)


def _describe_error(error: Exception) -> str | None:
    """Return the message for an error that the user can resolve; None for a bug."""
    match error:
        case OSError(errno=int(code)) if code in _ADVICE_BY_ERRNO:
            return f"{error}; {_ADVICE_BY_ERRNO[code]}"
        case NspError() | OSError():
            return str(error)
        case ModuleNotFoundError(name=str(name)) if name in _EXTRAS_BY_MODULE:
            return (
                f"this command requires {name}; install it with "
                f"`pip install 'nsp-runtime[{_EXTRAS_BY_MODULE[name]}]'`"
            )
        case RuntimeError() if is_out_of_gpu_memory(error):
            return "the GPU is out of memory; free GPU memory, or use --device cpu"
        case RuntimeError(args=("can't start new thread",)):
            return (
                "cannot start a thread; use fewer --threads, or raise the limit on "
                "processes (ulimit -u) or on address space (ulimit -v)"
            )
    return None


def _report_error(message: str, status: int = 1) -> int:
    click.echo(f"nsp: error: {' '.join(message.splitlines())}", err=True)
    return status
