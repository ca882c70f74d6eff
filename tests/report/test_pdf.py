"""The content of `report.pdf`."""

from nsp_runtime.report import pdf
from tests.report.support import create_results, read_pdf_text, write_report


def test_pdf_draws_only_first_proteins(tmp_path, monkeypatch):
    monkeypatch.setattr(pdf, "MAX_PROTEINS", 2)
    results = [create_results(name) for name in ("alpha", "beta", "gamma")]
    text = read_pdf_text(write_report(tmp_path, results, "pdf"))
    assert "all 3 proteins. The first 2 are drawn" in text
    assert [r.protein.id in text for r in results] == [True, True, False]


def test_pdf_has_every_residue_letter(tmp_path):
    results = create_results("query", 161)
    text = read_pdf_text(write_report(tmp_path, [results], "pdf")).replace(" ", "")
    sequence = results.protein.sequence
    for start in (0, 80, 160):
        assert sequence[start : start + 80] + "structure" in text


def test_pdf_without_structure_has_localization(tmp_path):
    results = create_results("query", localization="nucleus", reliability=71)
    path = write_report(tmp_path, [results._replace(structure=None)], "pdf")
    assert "Nucleus Reliability 71 of 100" in read_pdf_text(path)


def test_pdf_replaces_characters_missing_from_font(tmp_path):
    path = write_report(tmp_path, [create_results("β-蛋白")], "pdf")
    assert "β-??" in read_pdf_text(path)
