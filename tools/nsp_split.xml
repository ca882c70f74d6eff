<tool id="nsp_split" name="nsp split" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>splits a proteome into chunks of equal size, to run in parallel</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="runtime"/>
    <command><![CDATA[
#set datasets = {'Protein sequences': $input}
@LINK_DATASETS@
nsp split '${links['Protein sequences']}'
    --output results
    --residues $residues
    $strict
    ]]></command>
    <inputs>
        <param name="input" type="data" format="fasta,fasta.gz" label="Protein sequences" help="FASTA, with any number of proteins."/>
        <param argument="--residues" type="integer" min="1" value="1000000" label="Residues per chunk" help="An approximate maximum. The human proteome has 11 million residues."/>
        <expand macro="strict"/>
    </inputs>
    <outputs>
        <expand macro="notices_output"/>
        <collection name="chunks" type="list" label="${tool.name} on ${on_string}: chunks">
            <discover_datasets pattern="(?P&lt;designation&gt;chunk_\d+)\.fasta" directory="results" format="fasta"/>
        </collection>
    </outputs>
    <tests>
        <test expect_num_outputs="2">
            <param name="input" value="duplicate-ids.fasta" ftype="fasta"/>
            <param name="residues" value="70"/>
            <output name="notices" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="p_2\t3\trenamed\t.*"/>
                </assert_contents>
            </output>
            <output_collection name="chunks" type="list" count="3">
                <element name="chunk_0002" ftype="fasta">
                    <assert_contents>
                        <has_line_matching expression="&gt;p_2.*"/>
                        <has_n_lines n="2"/>
                    </assert_contents>
                </element>
            </output_collection>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Splits proteins into a collection of FASTA chunks with equal residue counts. Run an nsp tool on the collection, and merge its results with *nsp merge*.

Records are repaired as in a single job. A repeated id gets a suffix, so ids are unique across the chunks.

**Notices**: every record that was repaired, renamed or skipped, with its line number and the reason.
    ]]></help>
    <expand macro="citations"/>
</tool>
