"""Install the suite for a development Galaxy from its Tool Shed tarballs."""

import shutil
import ssl
import subprocess
import sys
import tarfile
from pathlib import Path

from galaxy_server import DEV_DIRECTORY, ROOT, run_planemo

NSP = Path(sys.executable).with_name("nsp")
REPOSITORY_PATHS = {
    "nsp": "source",
    "data_manager_nsp": "source/tools/data_managers",
    "suite_nsp": "source/tools/suite",
}


def stage_suite(
    work_directory: Path, job_config_name: str = "local", image_path: Path = Path()
) -> None:
    """Write Galaxy's configuration, `source` and the extracted tarballs in `tools`."""
    shutil.copytree(DEV_DIRECTORY, work_directory, dirs_exist_ok=True)
    job_config = (DEV_DIRECTORY / "jobs" / f"{job_config_name}.yml").read_text()
    for placeholder, value in {
        "@WORK_DIRECTORY@": str(work_directory),
        "@IMAGE_PATH@": str(image_path),
        "@CA_FILE@": ssl.get_default_verify_paths().cafile or "",
    }.items():
        job_config = job_config.replace(placeholder, value)
    (work_directory / "job_conf.yml").write_text(job_config)

    source_directory = work_directory / "source"
    # Files of an earlier version must not enter the tarballs.
    for directory in (source_directory, work_directory / "tools"):
        shutil.rmtree(directory, ignore_errors=True)
    for name in ("tools", "test-data"):
        shutil.copytree(ROOT / name, source_directory / name)
    shutil.copy(ROOT / ".shed.yml", source_directory)
    run_planemo(
        work_directory, [["shed_build", path] for path in REPOSITORY_PATHS.values()]
    )
    for name, path in REPOSITORY_PATHS.items():
        with tarfile.open(work_directory / f"{path}.tar.gz") as tarball:
            tarball.extractall(work_directory / "tools" / name, filter="data")

    # Jobs get `nsp` on their PATH, but not the Python interpreter next to it.
    (work_directory / "bin").mkdir(exist_ok=True)
    (work_directory / "bin" / "nsp").unlink(missing_ok=True)
    (work_directory / "bin" / "nsp").symlink_to(NSP)


def install_model(work_directory: Path, name: str) -> None:
    """Make a bundled model the forms' default, without changing the tarballs' files."""
    model_directory = work_directory / "models" / name
    subprocess.run(
        [NSP, "models", "install", name, "-o", model_directory, "--force"], check=True
    )
    row = f"{name}\t{name}\t{model_directory}\n"
    (work_directory / "nsp_models.loc").write_text(row)
