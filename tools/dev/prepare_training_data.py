"""Convert the published data sets to the tables that train the bundled heads.

SOURCE holds the files that docs/training.md lists. Needs MMseqs2.
"""

import json
import re
import subprocess
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import pandas as pd
from xopen import xopen

FOLD_COUNT = 5
N_TERMINUS_LENGTH = 70
"""The fragment length of SignalP's benchmark."""
NEGATIVE_SAMPLE_SIZE = 600
MIN_COILED_COIL_HELIX_LENGTH = 40

_TMBED_LABELS = str.maketrans("HhBb12U", "MMBBIO-")
_SIGNALP_TYPES = {
    "NO_SP": "none",
    "SP": "sec",
    "LIPO": "lipoprotein",
    "TAT": "tat",
    "TATLIPO": "tat",
}
_SIGNAL_MOTIFS = {
    # Twin arginines, an h-region, and the first A-x-A after it.
    "tat": re.compile(r"M.{0,30}[STDN]RR.[FGAL][LIMV].{2}[^DEKR]{8}.{2,14}?A.A"),
    # A positive charge, an h-region and a lipobox, followed by the cysteine.
    "lipoprotein": re.compile(
        r"(?=.{0,6}[KR])M.{3,21}?[^DEKR]{7}[LVI][ASTVI][GAS](?=C)"
    ),
}
_EXPORTED_CLASSES = ("outer membrane", "periplasm", "secreted", "cell wall")

type Chain = dict[str, Any]


def read_table(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)


def read_chains(path: Path) -> list[Chain]:
    with xopen(path) as file:
        return [json.loads(line) for line in file]


def write_chains(path: Path, chains: Iterable[Chain]) -> None:
    path.write_text("".join(json.dumps(chain) + "\n" for chain in chains))


def find_homologs(
    queries: Iterable[str], targets: Iterable[str], min_identity: float
) -> dict[str, str]:
    """Map each query to its best target that aligns over 50 columns or half of one."""
    query_list, target_list = sorted({*queries}), sorted({*targets})
    with TemporaryDirectory() as directory:
        for name, sequences in (("query", query_list), ("target", target_list)):
            records = (f">{index}\n{text}\n" for index, text in enumerate(sequences))
            Path(directory, name).write_text("".join(records))
        command = (
            f"mmseqs easy-search query target hits tmp -s 6 -e 1e-3 -v 1 "
            f"--min-seq-id {min_identity} --format-output query,target,alnlen"
        )
        subprocess.run(command.split(), cwd=directory, check=True)
        lines = Path(directory, "hits").read_text().splitlines()
    homologs = {sequence: sequence for sequence in {*query_list} & {*target_list}}
    for line in lines:
        query_index, target_index, column_count = map(int, line.split())
        query, target = query_list[query_index], target_list[target_index]
        if column_count >= min(50, len(query) / 2, len(target) / 2):
            homologs.setdefault(query, target)
    return homologs


def convert_tmbed(source: Path) -> pd.DataFrame:
    table = read_table(source / "topology/tmbed.tsv.gz").query("blacklisted == '0'")
    return pd.DataFrame(
        {
            "id": table.id,
            "sequence": table.sequence,
            "topology": table.labels.str.translate(_TMBED_LABELS),
            "signal_peptide": table.sp_type.map(_SIGNALP_TYPES).fillna(""),
            "gpi_anchor": "no",
            "fold": table.partition,
        }
    )


def convert_netgpi(source: Path, full_sequences: Mapping[str, str]) -> pd.DataFrame:
    """C-terminal fragments are extended to the whole protein where it is known."""
    rows = []
    for row in read_table(source / "topology/netgpi.tsv.gz").to_dict("records"):
        full_sequence = full_sequences.get(row["id"], "")
        is_known = full_sequence.endswith(row["sequence"])
        sequence = full_sequence if is_known else row["sequence"]
        omega = int(row["omega"])
        labels = "O" * omega + "G" * (len(row["sequence"]) - omega) if omega else ""
        if omega and not is_known:
            labels = labels[omega // 2 :]  # The fragment may hold the signal peptide.
        elif omega:
            labels = labels[max(N_TERMINUS_LENGTH - len(sequence) + len(labels), 0) :]
        rows.append(
            {
                "id": row["id"],
                "sequence": sequence,
                "topology": labels.rjust(len(sequence), "-"),
                "gpi_anchor": "yes" if omega else "no",
                "fold": row["partition"],
            }
        )
    return pd.DataFrame(rows)


def label_prokaryotes(localization: pd.DataFrame) -> pd.DataFrame:
    """Exported proteins with a signal motif, and N-termini of cytoplasmic proteins."""
    table = localization.query("train == '1' and compartments == ''")
    exported = table[table.classes.str.startswith(_EXPORTED_CLASSES)]
    rows = []
    for id_, sequence in zip(exported.id, exported.sequence, strict=True):
        for signal_type, motif in _SIGNAL_MOTIFS.items():
            if match := motif.match(sequence):
                rows.append((id_, sequence, "S" * match.end(), signal_type))
                break
    cytoplasmic = table.query("classes == 'cytoplasm'")
    sample = cytoplasmic.sample(NEGATIVE_SAMPLE_SIZE, random_state=0)
    for id_, sequence in zip(
        sample.id, sample.sequence.str[:N_TERMINUS_LENGTH], strict=True
    ):
        rows.append((id_, sequence, "I" * len(sequence), "none"))
    return pd.DataFrame(
        [(i, s, labels.ljust(len(s), "-"), kind, "no") for i, s, labels, kind in rows],
        columns=["id", "sequence", "topology", "signal_peptide", "gpi_anchor"],
    )


def label_organelle_n_termini(localization: pd.DataFrame) -> pd.DataFrame:
    """Membrane proteins outside the secretory pathway have no signal peptide."""
    is_selected = localization.classes.str.fullmatch(
        "(mitochondrion|chloroplast|peroxisome) membrane"
    )
    table = localization[is_selected].query("train == '1'")
    sequences = table.sequence.str[:N_TERMINUS_LENGTH]
    return pd.DataFrame(
        {
            "id": table.id,
            "sequence": sequences,
            "topology": sequences.str.replace(".", "-", regex=True),
            "signal_peptide": "none",
            "gpi_anchor": "no",
        }
    )


def crop_n_termini(table: pd.DataFrame) -> pd.DataFrame:
    cropped = table[table.sequence.str.len() > N_TERMINUS_LENGTH]
    return cropped.assign(
        id=cropped.id + f"/1-{N_TERMINUS_LENGTH}",
        sequence=cropped.sequence.str[:N_TERMINUS_LENGTH],
        topology=cropped.topology.str[:N_TERMINUS_LENGTH],
    )


def convert_signalp_benchmark(source: Path) -> pd.DataFrame:
    table = read_table(source / "topology/signalp6.tsv.gz").query("benchmark == '1'")
    return pd.DataFrame(
        {
            "id": table.id,
            "group": table.group,
            "sequence": table.sequence,
            "topology": table.labels.str.replace("[LT]", "S", regex=True).str.replace(
                "[^S]", "-", regex=True
            ),
            "signal_peptide": table.type.map(_SIGNALP_TYPES),
        }
    )


def write_topology_tables(source: Path, output_directory: Path) -> None:
    localization = read_table(source / "localization/folds.tsv.gz")
    tmbed, benchmark = convert_tmbed(source), convert_signalp_benchmark(source)
    full_sequences = dict(zip(localization.id, localization.sequence, strict=True))
    netgpi = convert_netgpi(source, full_sequences)
    prokaryotes = label_prokaryotes(localization)
    organelles = label_organelle_n_termini(localization)
    additions = netgpi, prokaryotes, organelles

    # A homolog of a TMbed protein must be in that protein's fold.
    tmbed_folds = dict(zip(tmbed.sequence, tmbed.fold, strict=True))
    homologs = find_homologs(
        pd.concat(additions).sequence, tmbed.sequence, min_identity=0.2
    )
    for table in additions:
        table["fold"] = [
            tmbed_folds.get(homologs.get(row["sequence"], ""))
            or row.get("fold")
            or str(zlib.crc32(row["sequence"].encode()) % FOLD_COUNT)
            for row in table.to_dict("records")
        ]

    is_cropped = tmbed.signal_peptide.ne("none") | (tmbed.index % 2 == 0)
    exported = prokaryotes.query("signal_peptide != 'none'")
    crops = [crop_n_termini(table) for table in (tmbed[is_cropped], exported)]
    train = pd.concat([tmbed, *additions, *crops]).fillna("")
    n_termini = train.sequence.str[:N_TERMINUS_LENGTH]
    excluded = find_homologs(n_termini, benchmark.sequence, min_identity=0.3)
    tables = {"topology": train[~n_termini.isin(excluded)]}
    is_complete = netgpi.sequence.isin(full_sequences.values())
    tables |= {"tmbed": tmbed, "netgpi": netgpi[is_complete]}
    for group, rows in benchmark.groupby("group"):
        tables[f"signalp_{str(group).lower()}"] = rows.drop(columns="group")
    for name, table in tables.items():
        table.to_csv(output_directory / f"{name}.tsv", sep="\t", index=False)


def convert_disorder(table: pd.DataFrame) -> list[Chain]:
    return [
        {
            "id": row["id"],
            "sequence": row["sequence"],
            "disorder": row["labels"].replace("-", "0"),
            "mask": row["labels"].replace("0", "1").replace("-", "0"),
        }
        for row in table.to_dict("records")
    ]


def convert_membrane_segments(table: pd.DataFrame) -> list[Chain]:
    """Only the segments are labeled: as ordered helix or strand."""
    return [
        {
            "id": row["id"],
            "sequence": row["sequence"],
            "q8": row["topology"].translate(str.maketrans("MBSIO-", "HECCCC")),
            "disorder": "0" * len(row["sequence"]),
            "mask": row["topology"].translate(str.maketrans("MBSIO-", "110000")),
        }
        for row in table[table.topology.str.contains("[MB]")].to_dict("records")
    ]


def convert_long_helices(chains: list[Chain]) -> list[Chain]:
    """Only the long helices are labeled, because the source omits missing termini."""
    pattern = re.compile(f"H{{{MIN_COILED_COIL_HELIX_LENGTH},}}")

    def create_mask(chain: Chain) -> str:
        marked = pattern.sub(lambda match: "1" * len(match[0]), chain["q8"])
        pairs = zip(marked, chain["mask"], strict=True)
        return "".join("1" if pair == ("1", "1") else "0" for pair in pairs)

    return [
        chain | {"disorder": "0" * len(chain["q8"]), "mask": create_mask(chain)}
        for chain in chains
        if pattern.search(chain["q8"])
    ]


def is_fine_tuning_chain(chain: Chain) -> bool:
    """Select the non-crystal chains that have most labels per embedded residue."""
    length = len(chain["sequence"])
    if "q8" not in chain:
        return length < 600 and chain["mask"].count("1") > 0.3 * length
    if "asa" in chain:
        return length < 200
    return len(re.findall("H+", chain["q8"])) == 1  # A single-pass membrane protein.


def write_structure_files(source: Path, output_directory: Path) -> None:
    disprot = read_table(source / "disorder/disprot_2023_12.tsv.gz")
    held_out = {
        "disprot_valid": convert_disorder(disprot.query("split != 'train'")),
        **{
            name: convert_disorder(read_table(source / f"disorder/{name}.tsv.gz"))
            for name in ("caid3_disorder_pdb", "caid3_disorder_nox")
        },
    }
    for name, chains in held_out.items():
        write_chains(output_directory / f"{name}.jsonl", chains)
    crystal_valid = read_chains(source / "structure/valid.jsonl.gz")
    valid = [*crystal_valid, *held_out["disprot_valid"]]
    write_chains(output_directory / "structure_valid.jsonl", valid)

    crystal = read_chains(source / "structure/train.jsonl.gz")
    additions = [
        *convert_disorder(disprot.query("split == 'train'")),
        *convert_membrane_segments(convert_tmbed(source)),
        *convert_long_helices(read_chains(source / "structure/promod3_train.jsonl.gz")),
    ]
    caid = [*held_out["caid3_disorder_pdb"], *held_out["caid3_disorder_nox"]]
    crystal_tests = [
        chain
        for path in sorted(source.glob("structure/test_*.jsonl.gz"))
        for chain in read_chains(path)
    ]
    parts = []
    # The crystal training chains are already filtered against the crystal test sets.
    for chains, scored in (
        (crystal, caid + held_out["disprot_valid"]),
        (additions, caid + valid + crystal_tests),
    ):
        excluded = find_homologs(
            (chain["sequence"] for chain in chains),
            (chain["sequence"] for chain in scored),
            min_identity=0.25,
        )
        parts.append([chain for chain in chains if chain["sequence"] not in excluded])
    crystal, additions = parts
    write_chains(output_directory / "structure_train.jsonl", crystal + additions)
    write_chains(
        output_directory / "structure_fine_tuning.jsonl",
        [chain for chain in additions if is_fine_tuning_chain(chain)],
    )


@click.command(help=__doc__)
@click.argument("source", type=click.Path(exists=True, path_type=Path))
@click.argument("output_directory", type=click.Path(path_type=Path))
def main(source: Path, output_directory: Path) -> None:
    output_directory.mkdir(parents=True, exist_ok=True)
    write_topology_tables(source, output_directory)
    write_structure_files(source, output_directory)


if __name__ == "__main__":
    main()
