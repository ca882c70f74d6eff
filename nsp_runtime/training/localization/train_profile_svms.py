"""`nsp train profile-svms`: fits LocTree2's SVMs on PSI-BLAST profiles."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import msgspec
import numpy as np
import torch

from nsp_runtime.io.atomic import open_atomic_directory
from nsp_runtime.localization.labels import Domain
from nsp_runtime.localization.loctree.model import SVM_FILES, write_profile_svms
from nsp_runtime.localization.loctree.profile_kernel import KERNELS
from nsp_runtime.localization.reference.database import ReferenceDatabase
from nsp_runtime.localization.search.psiblast import describe_blast, start_psiblast
from nsp_runtime.runtime.progress import Progress
from nsp_runtime.runtime.thread_pool import WorkerPool
from nsp_runtime.training.embedding_store import EmbeddingStore
from nsp_runtime.training.localization.dataset import Splits, group_by_domain
from nsp_runtime.training.localization.svm import fit_tree, quantize_svm


def train_profile_svms(
    splits: Splits,
    output_directory: Path,
    *,
    reference: ReferenceDatabase,
    profile_database: Path | None,
    store_directory: Path,
    thread_count: int,
    force: bool,
) -> None:
    """Fit one tree per domain of `splits` and write the trees with int8 weights."""
    proteins_by_domain = group_by_domain(splits.train)
    training_record = splits.create_training_record() | describe_blast(profile_database)
    training_record["reference"] = {
        domain: reference.get_checksum(domain) for domain in proteins_by_domain
    }
    with open_atomic_directory(
        output_directory,
        SVM_FILES,
        force,
        owner="profile-svms",
        inputs=[splits.path],
        repair=True,
    ) as staging_directory:
        svms = {}
        for domain, proteins in proteins_by_domain.items():
            sequences = [protein.entry.sequence for protein in proteins]
            store = populate_profile_store(
                store_directory,
                sequences,
                domain,
                reference,
                profile_database,
                thread_count,
            )
            features = _compute_kernel_features(store, sequences, domain, thread_count)
            svm = fit_tree(
                domain, features, proteins, splits.class_weights, thread_count
            )
            svms[domain] = quantize_svm(svm, np.int8)
        write_profile_svms(staging_directory, svms, training_record)


def populate_profile_store(
    store_directory: Path,
    sequences: Sequence[str],
    domain: Domain,
    reference: ReferenceDatabase,
    profile_database: Path | None,
    thread_count: int,
) -> EmbeddingStore:
    """Compute the profiles of the `sequences` that are not in the store yet."""
    fingerprint = msgspec.json.encode(
        [describe_blast(profile_database), reference.get_checksum(domain)]
    )
    digest = hashlib.sha256(fingerprint).hexdigest()
    store = EmbeddingStore(store_directory, digest, [0], "profiles")
    if missing_sequences := store.list_missing(sequences):
        entries = reference.read_entries(domain)
        residue_count = sum(map(len, missing_sequences))
        with (
            start_psiblast(entries, profile_database) as psiblast,
            WorkerPool(thread_count) as pool,
            Progress(f"{domain} profiles", residue_count) as progress,
        ):
            results = pool.map(psiblast.search, missing_sequences)
            profiles = (torch.tensor(result.profile) for result in results)
            store.add_embeddings(missing_sequences, progress.track_items(profiles))
    return store


def _compute_kernel_features(
    store: EmbeddingStore, sequences: Sequence[str], domain: Domain, thread_count: int
) -> torch.Tensor:
    kernel = KERNELS[domain]
    features = torch.empty(len(sequences), kernel.feature_count, dtype=torch.float16)
    with WorkerPool(thread_count) as pool:
        profiles = (store[sequence].double().numpy() for sequence in sequences)
        for index, row in enumerate(pool.map(kernel.compute_features, profiles)):
            features[index] = torch.from_numpy(row)
    return features
