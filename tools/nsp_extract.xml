<tool id="nsp_extract" name="nsp extract" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>writes secreted or other proteins, their secondary structure or exposed regions, or mature proteins without signal peptide, as FASTA</description>
    <macros>
        <import>macros.xml</import>
        <xml name="region_options" token_min_length="10">
            <param argument="--min-length" type="integer" min="1" value="@MIN_LENGTH@" label="Minimum region length, in residues"/>
            <param argument="--max-gap" type="integer" min="0" value="0" label="Join regions across gaps of up to this many residues"/>
            <param argument="--whole" type="boolean" truevalue="--whole" falsevalue="" checked="false" label="Write each protein that has such a region, instead of the region"/>
        </xml>
    </macros>
    <expand macro="runtime"/>
    <command><![CDATA[
#set datasets = {'Table of residues': $source, 'Only the proteins in this table': $only}
@LINK_DATASETS@
nsp extract '${links['Table of residues']}'
    --output sequences.fasta
    #if $only
        --only '${links['Only the proteins in this table']}'
    #end if
    #if $locations
        --location '$locations'
    #end if
    --min-reliability $min_reliability
    #if $region.kind != 'proteins'
        --region '$region.kind'
        --min-length $region.min_length
        --max-gap $region.max_gap
        $region.whole
    #end if
    #if $region.kind in ('disordered', 'ordered', 'exposed', 'buried')
        --cutoff $region.cutoff
    #end if
    #if $region.kind == 'exposed' and $region.outside
        --region outside
    #end if
    ]]></command>
    <inputs>
        <param name="source" type="data" format="tabular,fasta,fasta.gz" label="Table of residues" help="From nsp structure or nsp annotate. For whole proteins, their FASTA input is also accepted.">
            <!-- A dataset has no column count until its job has finished. -->
            <validator type="expression" message="Select the dataset whose name ends in 'residues'.">value.extension != 'tabular' or value.state != 'ok' or value.metadata.columns >= 21</validator>
        </param>
        <param argument="--only" type="data" format="tabular,txt" optional="true" label="Only the proteins in this table" help="A localization or summary table, or any table whose first column has ids or accessions."/>
        <param name="locations" argument="--location" type="select" multiple="true" optional="true" label="Only the table's proteins in any of these locations" help="Requires a localization or summary table above.">
            <option value="cell wall">cell wall</option>
            <option value="chloroplast">chloroplast</option>
            <option value="chloroplast membrane">chloroplast membrane</option>
            <option value="cytoplasm">cytoplasm</option>
            <option value="endoplasmic reticulum">endoplasmic reticulum</option>
            <option value="endoplasmic reticulum membrane">endoplasmic reticulum membrane</option>
            <option value="fimbrium">fimbrium</option>
            <option value="golgi apparatus">golgi apparatus</option>
            <option value="golgi apparatus membrane">golgi apparatus membrane</option>
            <option value="inner membrane">inner membrane</option>
            <option value="lysosome/vacuole">lysosome/vacuole</option>
            <option value="mitochondrion">mitochondrion</option>
            <option value="mitochondrion membrane">mitochondrion membrane</option>
            <option value="nucleus">nucleus</option>
            <option value="nucleus membrane">nucleus membrane</option>
            <option value="outer membrane">outer membrane</option>
            <option value="periplasm">periplasm</option>
            <option value="peroxisome">peroxisome</option>
            <option value="peroxisome membrane">peroxisome membrane</option>
            <option value="plasma membrane">plasma membrane</option>
            <option value="plastid">plastid</option>
            <option value="secreted">secreted</option>
            <option value="unknown">unknown</option>
            <option value="vacuole">vacuole</option>
            <option value="vacuole membrane">vacuole membrane</option>
        </param>
        <param argument="--min-reliability" type="integer" min="0" max="100" value="0" label="Only the table's proteins with at least this reliability"/>
        <conditional name="region">
            <param name="kind" argument="--region" type="select" label="What to write">
                <option value="disordered" selected="true">Disordered regions</option>
                <option value="ordered">Ordered regions</option>
                <option value="exposed">Exposed regions</option>
                <option value="buried">Buried regions</option>
                <option value="helix">Helices</option>
                <option value="strand">Strands</option>
                <option value="coil">Coils</option>
                <option value="transmembrane">Membrane segments</option>
                <option value="outside">Regions on the outer side of the membrane</option>
                <option value="mature">Mature proteins, without the signal peptide</option>
                <option value="proteins">Whole proteins</option>
            </param>
            <when value="disordered">
                <param argument="--cutoff" type="float" min="0" max="1" value="0.5" label="Probability of disorder is at least"/>
                <expand macro="region_options"/>
            </when>
            <when value="ordered">
                <param argument="--cutoff" type="float" min="0" max="1" value="0.5" label="Probability of disorder is below"/>
                <expand macro="region_options"/>
            </when>
            <when value="exposed">
                <param argument="--cutoff" type="float" min="0" max="1" value="0.25" label="Relative accessibility is at least"/>
                <param name="outside" type="boolean" checked="false" label="Only on the outer side of the membrane" help="Excludes membrane segments and the inner side."/>
                <expand macro="region_options"/>
            </when>
            <when value="buried">
                <param argument="--cutoff" type="float" min="0" max="1" value="0.25" label="Relative accessibility is below"/>
                <expand macro="region_options"/>
            </when>
            <when value="helix">
                <expand macro="region_options"/>
            </when>
            <when value="strand">
                <expand macro="region_options"/>
            </when>
            <when value="coil">
                <expand macro="region_options"/>
            </when>
            <when value="transmembrane">
                <expand macro="region_options" min_length="1"/>
            </when>
            <when value="outside">
                <expand macro="region_options"/>
            </when>
            <when value="mature">
                <expand macro="region_options" min_length="1"/>
            </when>
            <when value="proteins"/>
        </conditional>
    </inputs>
    <outputs>
        <data name="sequences" format="fasta" from_work_dir="sequences.fasta" label="${tool.name} on ${on_string}: ${region.kind}"/>
    </outputs>
    <tests>
        <!-- A table without the topology columns -->
        <test expect_num_outputs="1">
            <param name="source" value="residues.tsv" ftype="tabular"/>
            <conditional name="region">
                <param name="kind" value="helix"/>
                <param name="min_length" value="8"/>
            </conditional>
            <output name="sequences" ftype="fasta">
                <assert_contents>
                    <has_line_matching expression="&gt;ubq:2[2-4]-3[3-5] helix"/>
                    <has_text text="ENVKAKIQDK"/>
                </assert_contents>
            </output>
        </test>
        <!-- Selection by location and reliability -->
        <test expect_num_outputs="1">
            <param name="source" value="located.fasta" ftype="fasta"/>
            <param name="only" value="calls-1.tsv" ftype="tabular"/>
            <param name="locations" value="plasma membrane,lysosome/vacuole"/>
            <param name="min_reliability" value="80"/>
            <conditional name="region">
                <param name="kind" value="proteins"/>
            </conditional>
            <output name="sequences" ftype="fasta">
                <assert_contents>
                    <has_text text="&gt;" n="1"/>
                    <has_text text="&gt;P30556"/>
                </assert_contents>
            </output>
        </test>
        <!-- An error names both fields and datasets -->
        <test expect_failure="true" expect_exit_code="1">
            <param name="source" value="residues.tsv" ftype="tabular"/>
            <param name="only" value="calls-2.tsv" ftype="tabular"/>
            <assert_stderr>
                <has_text text="Only the proteins in this table (calls-2.tsv), line 2: Table of residues (residues.tsv) has no protein P07305"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Writes proteins, or regions of them, as FASTA. A region is named after its protein and its first and last residue::

    >ubq:23-34 helix
    IENVKAKIQDKE

No region includes a signal peptide. Exposed and buried residues alternate along a helix or strand, so allow gaps of about 2 residues for those regions.

**Selecting proteins**

Give the localization or summary table of the same proteins, and select locations and a minimum reliability. A protein is selected if one of the locations is its primary class or one of its compartments. For other criteria, filter any table of proteins with Galaxy's Filter tool first.

Records of a FASTA input that are skipped, repaired or renamed are reported on standard error.
    ]]></help>
    <expand macro="citations"/>
</tool>
