<macros>
    <token name="@INPUT_HELP@"><![CDATA[
**Input**

A protein FASTA file::

    >ubq ubiquitin
    MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG

Lower case, alignment gaps, a final ``*`` and the letters B, J, O, U, X and Z are accepted. A protein may have up to 100,000 residues. Nucleotide FASTA is rejected.

An annotated genome, such as one from Bakta, Prokka or NCBI, is also accepted: GenBank, EMBL, or GFF3 that includes its sequence. Each CDS is identified by its locus tag or protein id, and pseudogenes are skipped with a notice. For a UniProt flat file, set the datatype to ``swiss``.

**Models**

The administrator installs these, and may give them other names.

======== ========== =====================================
Model    Encoder    Use
======== ========== =====================================
accurate ESM-2 650M The best results
fast     ESM-2 150M Proteomes on a server without a GPU
tiny     ESM-2 8M   Tests only
======== ========== =====================================

A column is empty if the model does not predict it.
]]></token>
    <token name="@STRUCTURE_HELP@"><![CDATA[
**Residues**: one row per residue

====== ==================== ============================================================
Column Name                 Meaning
====== ==================== ============================================================
1-3    id, n, aa            The protein id, the position from 1, and the amino acid
4      rsa                  Relative solvent accessibility, from 0 to 1. A residue is exposed at 0.25 or more
5      asa                  Accessible surface area, in square angstroms
6      q3                   H helix, E strand or C coil
7-9    p_q3_H ...           The probability of each of these
10     q8                   G 3-10 helix, H alpha helix, I pi helix, B bridge, E strand, S bend, T turn or C coil. It always agrees with q3
11-18  p_q8_G ...           The probability of each of these
19-20  phi, psi             Backbone angles, in degrees
21     disorder             The probability that the residue is intrinsically disordered; disordered from 0.5
22     topology             S signal peptide, M membrane helix, B membrane strand, I inside or O outside
23-24  p_signal, p_membrane The probability of a signal peptide, and of a membrane segment
====== ==================== ============================================================

**Proteins**: one row per protein

====== ======================================== ========================================
Column Name                                     Meaning
====== ======================================== ========================================
1-4    id, accession, description, length       The accession is extracted from the id, for joins with other tables
5-9    helix, strand, coil, exposed, disordered The fraction of residues in each state
10     signal_peptide                           none, sec, lipoprotein or tat
11     cleavage_site                            The last residue of the signal peptide
12-13  tm_helix_count, tm_strand_count          The number of membrane segments
14     gpi_anchor                               yes or no
15     flags                                    See *Flags*
====== ======================================== ========================================

**Other structure outputs**

- *Structure JSON*: the same predictions, with one object per protein.
- *Regions* (GFF3): helices, strands, disordered regions, signal peptides and membrane segments, in protein coordinates.
- *NetSurfP text*, *NetSurfP-2.0 CSV*, *NetSurfP-3.0 CSV* and *NetSurfP archive*: NetSurfP's file formats, for tools that read them. IsoformSwitchAnalyzeR reads the 2.0 CSV.

**Limitations of the structure prediction**

Accessibility was trained mostly on chains within their assemblies, so interface residues tend to be predicted as buried, and RSA is lower than NetSurfP-3.0's.
Accessibility and angles are unreliable for disordered residues.
]]></token>
    <token name="@LOCALIZATION_HELP@"><![CDATA[
**Organism**

Mycobacteria and corynebacteria have an outer membrane, although they are Gram-positive. Select *Mycobacterium or Corynebacterium; other or mixed bacteria* (``bacteria``) for them.

For a metagenome, give an *Organism table* under *Advanced*. Each row has a protein or contig id and one of ``animal``, ``fungus``, ``plant``, ``eukaryota``, ``gram-negative``, ``gram-positive``, ``bacteria`` and ``archaea``.

**Localization**: one row per protein

====== ================================ ================================================
Column Name                             Meaning
====== ================================ ================================================
1-2    id, accession                    The protein id, and the accession extracted from it
3      localization                     The primary class
4      reliability                      From 0 to 100. Of the predictions at 90, about 90% are correct. The methods LocTree3 and LocTree2 have their own, uncalibrated index
5      source                           homology if a reference protein supports the class, otherwise denovo
6-7    go_ids, go_terms                 The Gene Ontology terms
8-11   hit, identity, evalue, coverage  The supporting or overruled reference protein and its alignment. Identity and coverage are percentages
12-13  hit_localization, hit_evidence   The class of the hit, and whether it has experimental evidence
14     exact_match                      yes if the hit has the same sequence and experimental evidence
15-16  denovo_localization,             The prediction from the sequence alone, and whether it equals the class of the hit
       sources_agree
17-18  runner_up, runner_up_probability The second most probable class
19     locations                        Every predicted compartment, most probable first, separated by semicolons
20     membrane_association             transmembrane, lipid anchor, peripheral or soluble
21     flags                            See *Flags*
22     description                      The FASTA header after the id, or the product of the gene
====== ================================ ================================================

For example, the Filter tool with ``c3=='secreted' and c4>=80`` and one header line keeps the reliably secreted proteins.

**Classes**

- Eukaryotes: cytoplasm, secreted, plasma membrane and plastid; and nucleus, mitochondrion, chloroplast, endoplasmic reticulum, golgi apparatus, peroxisome and vacuole, each also with its membrane, as in ``nucleus membrane``.
- Bacteria: cytoplasm, inner membrane, periplasm, outer membrane, cell wall, fimbrium and secreted.
- Archaea: cytoplasm, plasma membrane, cell wall and secreted.
- ``unknown``: the method *Homologs only* found no homolog.

The class *cell wall*, the columns *locations* and *membrane_association*, and the flag *random_like* need a model with a multi-label head: fast or tiny, unless it was installed with nsp 0.1.0. The model accurate predicts one class per protein.

**Other localization outputs**

- *Localization JSON*: the same predictions, with the alignment and the decision path.
- *GO pairs*: protein ids and GO ids without a header, for enrichment tools. Only reliable predictions are included.
- *LocTree3 columns* and *DeepLoc CSV*: the file formats of LocTree3 and DeepLoc 2.0, for tools that read them.

**Limitations of the localization**

Sorting signals are at the termini, so give complete proteins where possible. The methods LocTree3 and LocTree2 predict one class per protein, and need no model in *nsp localize*.
]]></token>
    <token name="@COMMON_HELP@"><![CDATA[
**Flags** mark predictions that are less reliable because of their input.

================ =======================================================================
Flag             Meaning
================ =======================================================================
short            The sequence has fewer than 55 residues
low_complexity   The whole sequence is repetitive, or consists of few or unknown amino acids
partial          The input marks the gene as incomplete
terminus_missing Localization only: the sequence lacks an end that its homolog has
random_like      Localization only: the model cannot distinguish the sequence from a random one
================ =======================================================================

**Topology**: signal peptides and membrane segments in DeepTMHMM's GFF3 dialect, for tools that read it.

**Annotated genes** (GFF3): each CDS in genome coordinates, with its predictions as attributes, for JBrowse. It requires GenBank, EMBL or GFF3 input.

**Report**: the PDF has an overview and figures of the first 12 proteins. The interactive report searches a whole proteome and exports figures. If Galaxy shows its source code, download it and open it in a browser.

**Notices**: every record that was repaired, renamed or skipped, with its line number and the reason. Look here if a protein is missing.

**Run record**: the versions, model checksums and timings, for a methods section.
]]></token>
</macros>
