<tool id="nsp_structure" name="nsp structure" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>predicts secondary structure, accessibility, disorder, signal peptides and membrane topology (NetSurfP)</description>
    <macros>
        <import>prediction_macros.xml</import>
        <import>help_macros.xml</import>
    </macros>
    <expand macro="runtime" operation="operation_0267"/>
    <command><![CDATA[
#set datasets = {'Protein sequences': $input}
@LINK_DATASETS@
nsp structure '${links['Protein sequences']}'
    @RUN_OPTIONS@
    ]]></command>
    <expand macro="offline"/>
    <inputs>
        <expand macro="sequence_input"/>
        <expand macro="model"/>
        <expand macro="formats">
            <expand macro="structure_formats"/>
        </expand>
        <expand macro="advanced"/>
    </inputs>
    <outputs>
        <expand macro="run_outputs">
            <expand macro="structure_outputs"/>
        </expand>
    </outputs>
    <tests>
        <!-- Defaults. The model's weights are random, so the tests check only the shape and the ids. -->
        <test expect_num_outputs="5">
            <param name="input" value="empty-record.fasta" ftype="fasta"/>
            <param name="model" value="random"/>
            <output name="residues" ftype="tabular">
                <assert_contents>
                    <has_n_columns n="24"/>
                    <has_line_matching expression="ubq\t28\tA\t[\d.]+\t[\d.]+\t[HEC]\t.*\t[SMBIO]\t[\d.]+\t[\d.]+"/>
                </assert_contents>
            </output>
            <output name="proteins" ftype="tabular">
                <metadata name="column_names" value="id,accession,description,length,helix,strand,coil,exposed,disordered,signal_peptide,cleavage_site,tm_helix_count,tm_strand_count,gpi_anchor,flags"/>
                <assert_contents>
                    <has_n_lines n="3"/>
                    <has_n_columns n="15"/>
                </assert_contents>
            </output>
            <output name="notices" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="nothing\t3\tskipped\tit has no residues"/>
                </assert_contents>
            </output>
            <output name="pdf" ftype="pdf">
                <assert_contents>
                    <has_size min="10000"/>
                </assert_contents>
            </output>
        </test>
        <!-- Compressed input, exact precision and the other formats -->
        <test expect_num_outputs="10">
            <param name="input" value="clean.fasta.gz" ftype="fasta.gz"/>
            <param name="model" value="random"/>
            <param name="format" value="html,json,gff3,tmhmm,netsurfp,csv2,csv3,archive"/>
            <section name="advanced">
                <param name="precision" value="exact"/>
            </section>
            <output name="structure_json" ftype="json">
                <assert_contents>
                    <has_text_matching expression="&quot;q3&quot;:&quot;[HEC]{76}&quot;"/>
                </assert_contents>
            </output>
            <output name="netsurfp" ftype="txt">
                <assert_contents>
                    <has_n_lines n="153"/>
                    <has_line_matching expression="[BE]\tV\tubq\t26\t.*"/>
                </assert_contents>
            </output>
            <output name="gff3" ftype="gff3">
                <assert_contents>
                    <has_line_matching expression="ubq\tnsp\t\w+\t\d+\t\d+\t.*"/>
                </assert_contents>
            </output>
            <output name="tmhmm" ftype="txt">
                <assert_contents>
                    <has_line line="# ubq Length: 76"/>
                </assert_contents>
            </output>
            <output name="csv2" ftype="csv">
                <assert_contents>
                    <has_text_matching expression="ubq,A,28,[\d.]+,[\d.]+,[HEC],"/>
                </assert_contents>
            </output>
            <output name="csv3" ftype="csv">
                <assert_contents>
                    <has_line_matching expression="&gt;ubq ubiquitin,A,28,[\d.]+,[\d.]+,[HEC],.*"/>
                </assert_contents>
            </output>
            <output name="archive" ftype="zip">
                <assert_contents>
                    <has_archive_member path="0000_ubq_ubiquitin/0000_ubq_ubiquitin.csv"/>
                </assert_contents>
            </output>
            <output name="html" ftype="html">
                <assert_contents>
                    <has_text text="id=&quot;planes-0&quot;"/>
                </assert_contents>
            </output>
            <output name="run" ftype="json">
                <assert_contents>
                    <has_json_property_with_text property="arithmetic" text="float32"/>
                </assert_contents>
            </output>
        </test>
        <!-- An error names the field and the dataset -->
        <test expect_failure="true" expect_exit_code="1">
            <param name="input" value="empty-record.fasta" ftype="fasta"/>
            <param name="model" value="random"/>
            <section name="advanced">
                <param name="strict" value="true"/>
            </section>
            <assert_stderr>
                <has_text text="Protein sequences (empty-record.fasta), line 3 (nothing): it has no residues"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Predicts secondary structure, solvent accessibility, disorder, backbone angles and membrane topology for every residue, and the signal peptide of every protein, from the sequence alone.
It is an independent implementation of NetSurfP-3.0 with its own open weights, so its results differ from NetSurfP-3.0's.
@INPUT_HELP@@STRUCTURE_HELP@@COMMON_HELP@
    ]]></help>
    <expand macro="citations"/>
</tool>
