"""Run a single-node Slurm cluster on loopback, with Debian's packages."""

import getpass
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from galaxy_server import find_free_port, stop_process

_CONFIG_TEMPLATE = """\
ClusterName=dev
SlurmctldHost={host}(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={directory}/munge.sock
StateSaveLocation={directory}
SlurmdSpoolDir={directory}
SlurmctldPidFile={directory}/slurmctld.pid
SlurmdPidFile={directory}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
ReturnToService=2
JobCompType=jobcomp/filetxt
JobCompLoc={directory}/finished
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=cpu Nodes=ALL Default=YES State=UP
PartitionName=gpu Nodes=ALL State=UP
"""


@contextmanager
def run_slurm(directory: Path) -> Iterator[Path]:
    """Yield the path of the job completion log, which has one line per job."""
    directory.mkdir(mode=0o700)
    config_path = directory / "slurm.conf"
    config_path.write_text(
        _CONFIG_TEMPLATE.format(
            host=socket.gethostname().partition(".")[0],
            ports=(find_free_port(), find_free_port()),
            user=getpass.getuser(),
            directory=directory,
        )
    )
    os.environ["SLURM_CONF"] = str(config_path)
    subprocess.run(["mungekey", "--create", f"--keyfile={directory}/key"], check=True)
    munge_files = {
        "key-file": "key",
        "socket": "munge.sock",
        "pid-file": "pid",
        "seed-file": "seed",
    }
    munge_command = ["munged", "--foreground", "--force"]
    munge_command += [
        f"--{option}={directory / name}" for option, name in munge_files.items()
    ]
    with ExitStack() as daemons:
        log = daemons.enter_context((directory / "log").open("w"))
        for command in (munge_command, ["slurmctld", "-D"], ["slurmd", "-D"]):
            daemons.callback(
                stop_process, subprocess.Popen(command, stdout=log, stderr=log)
            )
            time.sleep(2)
        yield directory / "finished"
