"""The replay of head outputs on which the overhead and scaling benchmarks rest."""

from benchmarks.sampling import sample_proteins, write_fasta
from benchmarks.speed.recorded_heads import record_heads, replay_heads, run_command
from tests.support import TEST_DATA_DIRECTORY


def test_replayed_run_equals_real_run(tmp_path):
    proteins = sample_proteins(TEST_DATA_DIRECTORY / "clean.fasta", 2, seed=0)
    input_path = str(write_fasta(tmp_path / "input.fasta", proteins))
    run_command("annotate", input_path, "-o", str(tmp_path / "real"))
    with replay_heads(record_heads(proteins), "cuda"):
        run_command("annotate", input_path, "-o", str(tmp_path / "replayed"))
    for name in ("residues.tsv", "localization.tsv"):
        expected = (tmp_path / "real" / name).read_bytes()
        assert (tmp_path / "replayed" / name).read_bytes() == expected
