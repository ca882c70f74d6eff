"""tools/routing in a dispatcher that also has a site's tools and destinations."""

from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from tpv.commands.test import mock_galaxy
from tpv.rules.gateway import load_destination_mapper

ROUTING = Path(__file__).parents[3] / "tools" / "routing"
NSP_FILES = [ROUTING / "tpv_rules.yml", ROUTING / "tpv_destinations.yml"]
SITE_FILE = Path(__file__).with_name("site_tpv.yml")
TOOL_IDS = sorted(path.stem for path in ROUTING.parent.rglob("nsp_*.xml"))
TOOL_SHED_PREFIX = "toolshed.example.org/repos/lab/nsp"


@pytest.fixture(
    scope="module",
    params=[[SITE_FILE, *NSP_FILES], [*NSP_FILES, SITE_FILE]],
    ids=["site first", "nsp first"],
)
def route_job(request):
    app = mock_galaxy.App(job_conf=str(ROUTING / "job_conf.yml"), create_model=True)
    mapper = load_destination_mapper([str(path) for path in request.param])

    def get_destination(
        tool_id, version="1.2.3+galaxy4", size=100, method="auto", resubmission_count=0
    ):
        job = mock_galaxy.Job()
        dataset = mock_galaxy.Dataset("proteins.fasta", size)
        job.add_input_dataset(mock_galaxy.DatasetAssociation("input", dataset, "fasta"))
        job.param_values = {"advanced": {"method": {"name": method}}}
        job.state_history = [SimpleNamespace(state="resubmitted")] * resubmission_count
        tool = mock_galaxy.Tool(tool_id, version)
        return mapper.map_to_destination(app, tool, None, job)

    return get_destination


def get_image_name(destination):
    (container,) = destination.params["container_override"]
    return Path(container["identifier"]).name


def test_job_conf_lists_every_tool():
    job_conf = yaml.safe_load((ROUTING / "job_conf.yml").read_text())
    assert sorted(tool["id"] for tool in job_conf["tools"]) == TOOL_IDS


@pytest.mark.parametrize("tool_id", ["bwa_mem", "nsp_mutation_counter"])
def test_other_tool_keeps_site_destination(route_job, tool_id):
    destination = route_job(tool_id, size=10**9)
    assert destination.id == "site_cpu"
    assert "container_override" not in destination.params


@pytest.mark.parametrize("id_template", ["{}", TOOL_SHED_PREFIX + "/{}/1.2.3+galaxy4"])
def test_only_model_download_runs_outside_cluster(route_job, id_template):
    destinations = {name: route_job(id_template.format(name)) for name in TOOL_IDS}
    actual = {name: (d.id, d.runner) for name, d in destinations.items()}
    expected = dict.fromkeys(TOOL_IDS, ("nsp_cpu", "slurm"))
    assert actual == expected | {"nsp_install_model": ("nsp_download", "local")}


@pytest.mark.parametrize(
    ("tool_id", "method", "expected"),
    [
        ("nsp_annotate", "homology", "nsp_gpu"),
        ("nsp_localize", "auto", "nsp_gpu"),
        ("nsp_localize", "loctree3", "nsp_cpu"),
        ("nsp_split", "auto", "nsp_cpu"),
    ],
)
def test_large_input_gets_gpu_if_encoder_runs(route_job, tool_id, method, expected):
    assert route_job(tool_id, size=10**6, method=method).id == expected


@pytest.mark.parametrize("version", ["0.1.0", "7.8.9"])
@pytest.mark.parametrize(("size", "variant"), [(100, "cpu"), (10**6, "cuda")])
def test_each_tool_version_gets_own_image(route_job, version, size, variant):
    destination = route_job("nsp_structure", f"{version}+galaxy0", size)
    assert get_image_name(destination) == f"nsp-{version}-{variant}.sif"


def test_resubmission_doubles_memory(route_job):
    destination = route_job("nsp_merge", resubmission_count=1)
    assert "--mem=8192" in destination.params["native_specification"]


def test_cache_is_off_by_default(route_job):
    assert "NSP_CACHE" not in str(route_job("nsp_annotate").params)
