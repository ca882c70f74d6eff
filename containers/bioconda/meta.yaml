# Before submitting, publish the source archive. Replace `source.path` with its `url` and
# `sha256`, and set `about.home` to the project's page.
{% set version = "0.2.0" %}

package:
  name: nsp-runtime
  version: {{ version }}

source:
  path: ../..

build:
  number: 0
  noarch: python
  script: {{ PYTHON }} -m pip install . --no-deps --no-build-isolation -vv
  entry_points:
    - nsp = nsp_runtime.cli.main:run
  run_exports:
    - {{ pin_subpackage("nsp-runtime", max_pin="x.x") }}

requirements:
  host:
    - python >=3.12
    - hatchling >=1.27
    - pip
  run:
    - python >=3.12
    - biopython >=1.83
    - blast >=2.12
    - click >=8.2
    - fpdf2 >=2.8.4
    - huggingface_hub >=1.0
    - joblib >=1.4
    - msgspec >=0.19
    - numba >=0.68
    - numpy >=2.0
    - python-isal >=1.6.1
    - pytorch >=2.11
    - safetensors >=0.8
    - scikit-learn >=1.5
    - tqdm >=4.66
    - xopen >=2.0

test:
  imports:
    - nsp_runtime
  commands:
    - nsp models list
    - printf '>a\nMTYKLILNGKTLKGETTTEAVDAATAEKVFKQ\n' > in.fasta
    - nsp localize in.fasta -o results --organism bacteria --method homology

about:
  summary: Protein structure features and subcellular localization from sequence alone
  license: MIT AND Apache-2.0 AND GPL-2.0-or-later AND Artistic-2.0 AND CC-BY-4.0
  license_file:
    - LICENSE
    - nsp_runtime/models/reference/licences/
    - nsp_runtime/report/fonts/LICENSE.txt
