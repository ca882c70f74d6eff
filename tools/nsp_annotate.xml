<tool id="nsp_annotate" name="nsp annotate" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>predicts secondary structure, disorder, signal peptides, topology, localization and secreted proteins (NetSurfP, LocTree)</description>
    <macros>
        <import>prediction_macros.xml</import>
        <import>help_macros.xml</import>
    </macros>
    <expand macro="runtime" operation="operation_3092"/>
    <command><![CDATA[
#set datasets = {'Protein sequences': $input, 'Organism table': $advanced.organism_table}
@LINK_DATASETS@
nsp annotate '${links['Protein sequences']}'
    @RUN_OPTIONS@
    @LOCALIZATION_OPTIONS@
    ]]></command>
    <expand macro="offline"/>
    <inputs>
        <expand macro="sequence_input"/>
        <expand macro="organism"/>
        <expand macro="model"/>
        <expand macro="formats">
            <expand macro="structure_formats"/>
            <expand macro="localization_formats"/>
        </expand>
        <expand macro="advanced">
            <expand macro="localization_settings"/>
        </expand>
    </inputs>
    <outputs>
        <expand macro="run_outputs">
            <expand macro="table_output" name="summary" title="summary" columns="id,accession,description,length,helix,strand,coil,exposed,disordered,signal_peptide,cleavage_site,tm_helix_count,tm_strand_count,gpi_anchor,flags,localization,reliability,source,go_ids,go_terms,hit,locations,membrane_association">
                <filter>'tsv' in format</filter>
            </expand>
            <expand macro="localization_outputs"/>
            <expand macro="structure_outputs"/>
        </expand>
    </outputs>
    <tests>
        <!-- GenBank input, and an organism table that overrides the field. The model's weights are random. -->
        <test expect_num_outputs="7">
            <param name="input" value="plasmid.gb" ftype="genbank"/>
            <param name="organism" value="animal"/>
            <param name="model" value="random"/>
            <param name="format" value="tsv,genome"/>
            <section name="advanced">
                <param name="organism_table" value="plasmid-organism.tsv" ftype="tabular"/>
            </section>
            <output name="summary" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="11"/>
                    <has_n_columns n="23"/>
                    <has_line_matching expression="YP_pPCP08\t.*\t312\t.*\touter membrane\t\d+\t.*"/>
                </assert_contents>
            </output>
            <output name="genome" ftype="gff3">
                <assert_contents>
                    <has_line_matching expression="NC_005816.1\t\w+\tCDS\t6664\t7602\t\.\t\+\t.*"/>
                </assert_contents>
            </output>
            <output name="localization" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="11"/>
                </assert_contents>
            </output>
            <output name="residues" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="YP_pPCP08\t312\tF\t.*"/>
                </assert_contents>
            </output>
        </test>
        <!-- Special characters in headers stay text -->
        <test expect_num_outputs="4">
            <param name="input" value="awkward-headers.fasta" ftype="fasta"/>
            <param name="organism" value="gram-positive"/>
            <param name="model" value="random"/>
            <param name="format" value="csv2,loctree"/>
            <output name="csv2" ftype="csv">
                <assert_contents>
                    <has_text text="../../up,M,1,"/>
                    <has_text text="_=1+1,M,1,"/>
                </assert_contents>
            </output>
            <output name="notices" ftype="tabular">
                <assert_contents>
                    <has_text text="renamed" n="2"/>
                </assert_contents>
            </output>
        </test>
        <!-- Nucleotide input -->
        <test expect_failure="true" expect_exit_code="1">
            <param name="input" value="refuse-dna.fasta" ftype="fasta"/>
            <param name="organism" value="animal"/>
            <param name="model" value="random"/>
            <assert_stderr>
                <has_text text="Protein sequences (refuse-dna.fasta) holds nucleotides"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Runs *nsp structure* and *nsp localize* together, in little more time than one of them.
It predicts secondary structure, solvent accessibility, disorder, backbone angles and membrane topology for each residue, and the signal peptide and subcellular localization of each protein.
It is an independent implementation of NetSurfP-3.0 and LocTree3 with its own open models, so its results differ from theirs.
@INPUT_HELP@
**Summary**: one row per protein, with the columns of *Proteins* and then localization (column 16), reliability (17), source, go_ids, go_terms, hit, locations and membrane_association.
@STRUCTURE_HELP@@LOCALIZATION_HELP@@COMMON_HELP@
    ]]></help>
    <expand macro="citations"/>
</tool>
