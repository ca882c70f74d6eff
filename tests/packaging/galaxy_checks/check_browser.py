"""The suite as a user sees it in Chromium, in the Galaxy at GALAXY_URL."""

import os
import re
import secrets
import shutil
from pathlib import Path

import pytest
from bioblend.galaxy import GalaxyInstance
from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).parents[3]
WORKFLOW_PATHS = sorted((ROOT / "tools" / "workflows").glob("*.gxwf.yml"))
URL = os.environ["GALAXY_URL"]
PAGE_TIMEOUT_MILLISECONDS = 120_000
JOB_TIMEOUT_MILLISECONDS = 600_000
PASSWORD = secrets.token_hex()

expect.set_options(timeout=PAGE_TIMEOUT_MILLISECONDS)


@pytest.fixture(scope="module")
def admin():
    return GalaxyInstance(URL, os.environ["GALAXY_ADMIN_KEY"])


@pytest.fixture(scope="module")
def user(admin):
    name = f"user{secrets.token_hex(4)}"
    return admin.users.create_local_user(name, f"{name}@example.org", PASSWORD)


@pytest.fixture(scope="module")
def galaxy(admin, user):
    return GalaxyInstance(URL, admin.users.create_user_apikey(user["id"]))


@pytest.fixture(scope="module")
def page(user):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        page = browser.new_page(base_url=URL, viewport={"width": 1500, "height": 1400})
        page.set_default_timeout(PAGE_TIMEOUT_MILLISECONDS)
        page.route(lambda url: not url.startswith(URL), lambda route: route.abort())
        page.goto("/login/start")
        page.fill("#login-form-name", user["email"])
        page.fill("#login-form-password", PASSWORD)
        page.click("button[name=login]")
        expect(page.locator("#current-history-panel")).to_be_visible()
        yield page


@pytest.fixture(scope="module")
def history_id(galaxy, page):
    """The browser's current history, with four proteins."""
    history_id = page.request.get("/history/current_history_json").json()["id"]
    fasta_path = str(ROOT / "test-data" / "located.fasta")
    upload = galaxy.tools.upload_file(fasta_path, history_id, file_type="fasta")
    galaxy.jobs.wait_for_job(upload["jobs"][0]["id"], interval=1)
    return history_id


@pytest.fixture(scope="module")
def run_form_path(galaxy, page, history_id):
    """Import the workflow annotate-proteome in the browser."""
    page.goto("/workflows/import")
    page.click(".workflow-import-file-link")
    page.set_input_files(
        ".workflow-import-file input[type=file]",
        ROOT / "tools" / "workflows" / "annotate-proteome.gxwf.yml",
    )
    with page.expect_response("**/api/workflows") as response:
        page.click(".go-next-btn")
    page.wait_for_url("**/workflows/list*")
    assert response.value.ok
    (workflow,) = galaxy.workflows.get_workflows()
    return f"/workflows/run?id={workflow['id']}"


@pytest.fixture(scope="module")
def output_ids(galaxy, page, history_id, run_form_path):
    """Run the workflow from its form. The keys are the workflow's output labels."""
    page.goto(run_form_path)
    page.click("[data-label=organism] .multiselect")
    page.get_by_role("option", name="Animal").click()
    page.click("#run-workflow")
    count_table = page.locator(".content-item", has_text="proteins by location")
    expect(count_table.first).to_have_attribute(
        "data-state", re.compile("ok|error|paused"), timeout=JOB_TIMEOUT_MILLISECONDS
    )
    (invocation,) = galaxy.invocations.get_invocations(history_id=history_id)
    outputs = galaxy.invocations.show_invocation(invocation["id"])["outputs"]
    return {label: output["id"] for label, output in outputs.items()}


def test_run_form_requires_organism(page, run_form_path):
    page.goto(run_form_path)
    expect(page.locator("[data-label=organism]")).to_contain_text("Select an organism")
    expect(page.locator("#run-workflow")).to_have_class(re.compile("g-disabled"))


def test_workflow_datasets_are_green(page, output_ids):
    datasets = page.locator("#current-history-panel .content-item")
    expect(datasets.and_(page.locator(":not([data-state=ok])"))).to_have_count(0)
    assert datasets.count() > len(output_ids)


def test_allowlisted_report_runs_inside_galaxy(admin, page, output_ids):
    admin.make_put_request(f"{URL}/api/sanitize_allow?tool_id=nsp_annotate")
    page.goto(f"/datasets/{output_ids['interactive_report']}/preview")
    # The report's script creates the rows.
    rows = page.frame_locator("#frame").locator("#list tbody tr")
    expect(rows).to_have_count(4)


def test_extract_defaults_to_unfinished_residue_table(galaxy, history_id, output_ids):
    (fasta,) = galaxy.datasets.get_datasets(history_id=history_id, name="located.fasta")
    dataset = {"src": "hda", "id": fasta["id"]}
    inputs = {"input": dataset, "organism": "animal", "format": "tsv"}
    outputs = galaxy.tools.run_tool(history_id, "nsp_annotate", inputs)["outputs"]
    (residues,) = (output for output in outputs if output["output_name"] == "residues")
    form = galaxy.tools.build("nsp_extract", history_id=history_id)
    inputs = {"source": form["inputs"][0]["value"]}
    assert inputs["source"]["values"] == [{"src": "hda", "id": residues["id"]}]
    (job,) = galaxy.tools.run_tool(history_id, "nsp_extract", inputs)["jobs"]
    assert galaxy.datasets.show_dataset(residues["id"])["state"] != "ok"
    assert galaxy.jobs.wait_for_job(job["id"], interval=1)["state"] == "ok"


def test_tool_panel_search_finds_every_matching_tool(page):
    page.goto("/?tool_id=nsp_merge")
    for query, tool_names in {
        "secondary structure": ["structure", "annotate", "extract"],
        "LocTree": ["localize", "annotate"],
        "NetSurfP": ["structure", "annotate"],
        "secreted": ["localize", "annotate", "extract"],
        "signal peptide": ["structure", "localize", "annotate", "extract"],
    }.items():
        page.fill("#toolbox-panel .search-query", query)
        results = page.locator("#toolbox-panel .toolTitle")
        expect(results).to_have_count(len(tool_names))
        for name in tool_names:
            expect(results.filter(has_text=f"nsp {name}")).to_be_visible()


@pytest.mark.parametrize("path", WORKFLOW_PATHS, ids=lambda path: path.name)
def test_imported_workflow_has_no_upgrade_messages(
    galaxy, history_id, output_ids, path
):
    workflow = galaxy.workflows.import_workflow_dict({"yaml_content": path.read_text()})
    run_form = galaxy.make_get_request(
        f"{URL}/api/workflows/{workflow['id']}/download",
        params={"style": "run", "history_id": history_id},
    ).json()
    assert [step["messages"] for step in run_form["steps"] if "messages" in step] == []
    assert run_form["has_upgrade_messages"] is False
