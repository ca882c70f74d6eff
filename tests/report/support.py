"""Synthetic predictions, and helpers that write and read reports."""

from dataclasses import replace

import numpy as np
from playwright.sync_api import expect
from pypdf import PdfReader

from nsp_runtime.localization.hits import Alignment, Hit
from nsp_runtime.localization.prediction import LocalizationPrediction
from nsp_runtime.report import ProteinResults
from nsp_runtime.report.html import HtmlWriter
from nsp_runtime.report.pdf import PdfWriter
from nsp_runtime.sequences.notices import write_notices
from nsp_runtime.sequences.records import Protein
from nsp_runtime.structure.prediction import StructurePrediction
from nsp_runtime.tasks.writer import RunMetadata, open_writer
from nsp_runtime.topology.prediction import TopologyPrediction
from tests.support import generate_random_protein

EN_DASH = "\N{EN DASH}"


def create_structure(protein):
    """Return seeded random values, with runs of secondary structure."""
    length = len(protein.sequence)
    rng = np.random.default_rng(length)
    q8_prob = rng.dirichlet(np.ones(8), length) / 3
    q8_prob[np.arange(length), rng.choice([1, 4, 7], length).repeat(7)[:length]] += (
        2 / 3
    )
    q3_prob = np.add.reduceat(q8_prob, [0, 3, 5], axis=1)
    disorder_and_rsa = rng.random((length, 2))
    angles = rng.uniform(-180, 180, (length, 2))
    values = np.hstack([q8_prob, q3_prob, disorder_and_rsa, angles])
    return StructurePrediction.from_values(protein, values.astype(np.float32))


def create_results(protein_id, length=60, description="", **localization_fields):
    """Return a structure, and a localization if `localization_fields` are given."""
    protein = Protein(protein_id, description, generate_random_protein(length, length))
    if not localization_fields:
        return ProteinResults(create_structure(protein))
    fields = {"reliability": 90, "source": "denovo"} | localization_fields
    localization = LocalizationPrediction(protein=protein, **fields)
    return ProteinResults(create_structure(protein), localization)


def add_topology(results, labels, signal_peptide="none", gpi_anchor=False):
    """The probabilities are 0.9 where `labels` has the feature, and 0.02 elsewhere."""
    p_signal, p_membrane = (
        np.array([0.9 if label in feature_labels else 0.02 for label in labels])
        for feature_labels in ("S", "MB")
    )
    topology = TopologyPrediction(
        results.protein, labels, p_signal, p_membrane, signal_peptide, gpi_anchor
    )
    structure = replace(results.structure, topology_prediction=topology)
    return results._replace(structure=structure)


def create_hit(accession):
    return Hit(
        accession=accession,
        localization="cytoplasm",
        evidence="experimental",
        identity=87.5,
        coverage=13.3,
        evalue=1e-9,
        bits=50.0,
        identical=False,
        alignment=Alignment(11, 18, 3, 11, "ACDE-FGHI", "ACDEKFGHV"),
    )


def write_report(directory, results, extension="html", organism="animal", notices=()):
    with (directory / "notices.tsv").open("w", encoding="utf-8") as file:
        write_notices(file, notices)
    organism = organism if results[0].localization else None
    metadata = RunMetadata("nsp", organism, "auto", notices=len(notices))
    path = directory / f"report.{extension}"
    writer_class = {"html": HtmlWriter, "pdf": PdfWriter}[extension]
    with open_writer(writer_class, [path], metadata) as writer:
        for protein_results in results:
            writer.write(protein_results)
    return path


def read_pdf_text(path):
    pages = PdfReader(path).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())


def download_export(page, group, label):
    """Click the button `label` in the group `one` or `all`; return the download."""
    with page.expect_download() as download:
        page.locator(f"#export-{group}").get_by_role("button", name=label).click()
    return download.value


def read_export(page, group, label):
    return download_export(page, group, label).path().read_text(encoding="utf-8")


def get_listed_ids(page):
    return page.locator("#list td.id").all_text_contents()


def assert_panel_shows(page, protein_id):
    expect(page.locator("#protein-id")).to_have_text(protein_id)


def click_protein(page, protein_id):
    page.locator("#list td.id").get_by_text(protein_id, exact=True).click()
    assert_panel_shows(page, protein_id)


def go_to(page, position_text):
    page.fill("#position", position_text)
    page.press("#position", "Enter")
