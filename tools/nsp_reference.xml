<tool id="nsp_reference" name="nsp reference" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>builds a reference of proteins with known localization, for nsp localize</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="runtime"/>
    <command><![CDATA[
@BUILD_REFERENCE@
    --output results &&
mkdir -p '$reference.extra_files_path' &&
cp results/reference.json results/*.xz '$reference.extra_files_path'
    ]]></command>
    <inputs>
        <expand macro="reference_inputs"/>
    </inputs>
    <outputs>
        <expand macro="notices_output"/>
        <data name="reference" format="directory" from_work_dir="results/reference.json" label="${tool.name} on ${on_string}"/>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="source" value="located.fasta" ftype="fasta"/>
            <param name="organism" value="animal"/>
            <param name="extend" value="false"/>
            <output name="reference" ftype="directory">
                <assert_contents>
                    <has_text text="eukaryota"/>
                    <has_text text="bacteria" negate="true"/>
                </assert_contents>
            </output>
            <output name="notices" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="1"/>
                </assert_contents>
            </output>
            <assert_stderr>
                <has_text text="Eukaryota: 4."/>
            </assert_stderr>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="source" value="clean.fasta" ftype="fasta"/>
            <param name="organism" value="animal"/>
            <assert_stderr>
                <has_text text="for organism animal"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Builds a reference from proteins of known localization. Select it under *Advanced* in *nsp localize* or *nsp annotate*, which then search it for homologs.

**Input**

- A Swiss-Prot flat file.
- A UniProt TSV download with the columns Entry, Subcellular location [CC] and Sequence, and if possible Taxonomic lineage and Transmembrane.
- FASTA with a class of *nsp localize* after each id::

    >P1 inner membrane
    MKKLLVAGLLSLAFSAHA...

Of UniProt's entries, those with a single, experimentally supported location are kept.

**Notices**: every skipped entry, with its id, its line number and the reason.
    ]]></help>
    <expand macro="citations"/>
</tool>
