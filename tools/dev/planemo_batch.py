"""Run planemo commands in one process, because importing planemo takes about 10 s.

Each argument is one command line. The first failure ends the process, with its status.
"""

import shlex
import sys

from planemo.cli import planemo  # type: ignore[import-not-found]

if __name__ == "__main__":
    for command_line in sys.argv[1:]:
        try:
            planemo(shlex.split(command_line))
        except SystemExit as exit_request:
            if exit_request.code:
                raise
