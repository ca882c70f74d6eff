"""Agreement of nsp with NetSurfP-3.0, given NetSurfP-3.0's per-protein JSON files.

python -m benchmarks.accuracy.netsurfp_agreement 0001_119L.A.json
"""

import json
from pathlib import Path

import click
import numpy as np

from nsp_runtime import predict_structure
from nsp_runtime.cli.options import EXISTING_FILE, model_option
from nsp_runtime.sequences.alphabet import encode_ascii
from nsp_runtime.structure.labels import EXPOSED_RSA


@click.command(help=__doc__)
@click.argument("files", nargs=-1, required=True, type=EXISTING_FILE)
@model_option
def main(files: tuple[Path, ...], model: str) -> None:
    netsurfp_results = [json.loads(path.read_bytes()) for path in files]
    records = [(result["id"], result["seq"]) for result in netsurfp_results]
    nsp_results = list(predict_structure(records, model=model))
    nsp_rsa = np.concatenate([result.rsa for result in nsp_results])
    netsurfp_rsa = np.concatenate([result["rsa"] for result in netsurfp_results])
    nsp_exposed, netsurfp_exposed = nsp_rsa >= EXPOSED_RSA, netsurfp_rsa >= EXPOSED_RSA
    nsp_q3 = encode_ascii("".join(result.q3 for result in nsp_results))
    netsurfp_q3 = encode_ascii("".join(result["q3"] for result in netsurfp_results))

    print(f"residues: {len(nsp_rsa)}")
    print(f"equal Q3 labels: {np.mean(nsp_q3 == netsurfp_q3):.1%}")
    print(f"RSA r: {np.corrcoef(nsp_rsa, netsurfp_rsa)[0, 1]:.3f}")
    for name, rsa, is_exposed in (
        ("nsp", nsp_rsa, nsp_exposed),
        ("NetSurfP-3.0", netsurfp_rsa, netsurfp_exposed),
    ):
        print(f"{name}: mean RSA {rsa.mean():.3f}, {is_exposed.mean():.1%} exposed")
    print(f"exposed only in NetSurfP-3.0: {np.sum(netsurfp_exposed & ~nsp_exposed)}")
    print(f"exposed only in nsp: {np.sum(nsp_exposed & ~netsurfp_exposed)}")
    threshold = np.quantile(nsp_rsa, 1 - netsurfp_exposed.mean())
    print(f"RSA threshold for NetSurfP-3.0's exposed fraction: {threshold:.2f}")


if __name__ == "__main__":
    main()
