<macros>
    <import>macros.xml</import>

    <!-- nsp itself reads GALAXY_MEMORY_MB, and the administrator's NSP_CACHE and NSP_DEVICE. -->
    <token name="@RUN_OPTIONS@"><![CDATA[
    --output results
    --format '$format'
    #if $model != 'none'
        --model '$model.fields.path'
    #end if
    --precision '$advanced.precision'
    $advanced.strict
    --threads "\${GALAXY_SLOTS:-1}"]]></token>
    <token name="@LOCALIZATION_OPTIONS@"><![CDATA[
    --organism '$organism'
    #if $advanced.organism_table
        --organism-table '${links['Organism table']}'
    #end if
    --min-reliability $advanced.min_reliability
    --method '$advanced.method.name'
    #if $advanced.reference.source == 'installed'
        --reference '$advanced.reference.installed.fields.path'
    #elif $advanced.reference.source == 'history'
        --reference '$advanced.reference.dataset.extra_files_path'
    #end if
    #if $advanced.method.name in ('loctree3', 'loctree2')
        #if $advanced.method.profiles.source == 'installed'
            --profile-database '$advanced.method.profiles.installed.fields.path'
        #elif $advanced.method.profiles.source == 'history'
            --profile-database '$advanced.method.profiles.dataset.extra_files_path/blastdb'
        #end if
    #end if]]></token>
    <xml name="offline">
        <environment_variables>
            <environment_variable name="HF_HUB_OFFLINE">1</environment_variable>
        </environment_variables>
    </xml>

    <xml name="organism">
        <!-- A tool form or workflow form rejects the empty value, so there is no default organism. -->
        <param argument="--organism" type="select" label="Organism" help="Excludes the compartments that the organism lacks, such as chloroplasts in an animal. Mycobacteria have an outer membrane, although they are Gram-positive.">
            <option value="" selected="true">Select an organism</option>
            <expand macro="organism_options"/>
            <validator type="empty_field" message="Select the organism that the proteins come from."/>
        </param>
    </xml>
    <xml name="model">
        <param argument="--model" type="select" label="Model" help="'accurate' gives the best results. 'fast' suits proteomes on a server without a GPU.">
            <options from_data_table="nsp_models">
                <yield/>
                <validator type="no_options" message="No nsp model is installed. Ask your Galaxy administrator to install one."/>
            </options>
        </param>
    </xml>
    <xml name="formats">
        <param argument="--format" type="select" multiple="true" optional="false" label="Outputs">
            <option value="tsv" selected="true">Tables</option>
            <option value="pdf" selected="true">Report with figures (PDF)</option>
            <option value="html">Interactive report (HTML)</option>
            <option value="json">JSON</option>
            <option value="genome">Genes with their predictions, for a genome browser (GFF3; requires a genome as input)</option>
            <option value="tmhmm">Signal peptides and membrane topology (DeepTMHMM's GFF3)</option>
            <yield/>
        </param>
    </xml>
    <xml name="structure_formats">
        <option value="gff3">Helices, strands, disorder, signal peptides and membrane segments (GFF3)</option>
        <option value="netsurfp">Classic NetSurfP text</option>
        <option value="csv2">NetSurfP-2.0 CSV, for IsoformSwitchAnalyzeR</option>
        <option value="csv3">NetSurfP-3.0 CSV</option>
        <option value="archive">NetSurfP archive, with one directory per protein</option>
    </xml>
    <xml name="localization_formats">
        <option value="go">GO pairs, for enrichment tools</option>
        <option value="loctree">LocTree3's four columns</option>
        <option value="deeploc">DeepLoc 2.0 CSV</option>
    </xml>
    <xml name="advanced">
        <section name="advanced" title="Advanced" expanded="false">
            <yield/>
            <param argument="--precision" type="select" label="Numerical precision" help="Both are equally accurate on average. A few borderline predictions differ.">
                <option value="auto" selected="true">Fastest</option>
                <option value="exact">Exact (32-bit floating point)</option>
            </param>
            <expand macro="strict"/>
        </section>
    </xml>
    <xml name="localization_settings">
        <conditional name="method">
            <param name="name" argument="--method" type="select" label="Localization method">
                <option value="auto" selected="true">Homologs and the language model (most accurate)</option>
                <option value="homology">Homologs only</option>
                <option value="denovo">Language model only</option>
                <option value="loctree3">LocTree3, as published</option>
                <option value="loctree2">LocTree2, as published</option>
            </param>
            <when value="auto"/>
            <when value="homology"/>
            <when value="denovo"/>
            <when value="loctree3">
                <expand macro="profiles"/>
            </when>
            <when value="loctree2">
                <expand macro="profiles"/>
            </when>
        </conditional>
        <expand macro="data_source" name="reference" label="Reference proteins of known localization" default="The bundled reference" table="nsp_references" format="directory" help="Create one with the tool nsp reference."/>
        <param argument="--min-reliability" type="integer" min="0" max="100" value="80" label="Minimum reliability of a GO pair" help="The other outputs contain every prediction."/>
        <param argument="--organism-table" type="data" format="tabular,csv" optional="true" label="Organism table, for a metagenome" help="Two columns: a protein or contig id, and its organism. A protein that is not listed takes the field 'Organism'."/>
    </xml>
    <xml name="profiles">
        <expand macro="data_source" name="profiles" label="BLAST database for PSI-BLAST profiles" default="The reference" table="blastdb_p" format="blastdbp" help="Create one with NCBI BLAST+ makeblastdb."/>
    </xml>
    <xml name="data_source" tokens="name,label,default,table,format,help">
        <conditional name="@NAME@">
            <param name="source" type="select" label="@LABEL@">
                <option value="default" selected="true">@DEFAULT@</option>
                <option value="installed">Installed on this server</option>
                <option value="history">From the history</option>
            </param>
            <when value="default"/>
            <when value="installed">
                <param name="installed" type="select" label="Installed">
                    <options from_data_table="@TABLE@">
                        <validator type="no_options" message="None is installed on this server."/>
                    </options>
                </param>
            </when>
            <when value="history">
                <param name="dataset" type="data" format="@FORMAT@" label="Dataset" help="@HELP@"/>
            </when>
        </conditional>
    </xml>

    <xml name="format_output" tokens="name,choice,format,file,title">
        <data name="@NAME@" format="@FORMAT@" from_work_dir="results/@FILE@" label="${tool.name} on ${on_string}: @TITLE@">
            <filter>'@CHOICE@' in format</filter>
            <yield/>
        </data>
    </xml>
    <!-- The last output is the newest in the history, and so the default input of the next tool. -->
    <xml name="run_outputs">
        <data name="run" format="json" from_work_dir="results/run.json" label="${tool.name} on ${on_string}: run record"/>
        <expand macro="notices_output"/>
        <expand macro="format_output" name="genome" choice="genome" format="gff3" file="genome.gff3" title="annotated genes"/>
        <expand macro="format_output" name="tmhmm" choice="tmhmm" format="txt" file="topology.gff3" title="topology"/>
        <yield/>
        <expand macro="format_output" name="html" choice="html" format="html" file="report.html" title="interactive report"/>
        <expand macro="format_output" name="pdf" choice="pdf" format="pdf" file="report.pdf" title="report"/>
    </xml>
    <xml name="structure_outputs">
        <expand macro="format_output" name="structure_json" choice="json" format="json" file="structure.json" title="structure JSON"/>
        <expand macro="format_output" name="gff3" choice="gff3" format="gff3" file="regions.gff3" title="regions"/>
        <expand macro="format_output" name="netsurfp" choice="netsurfp" format="txt" file="structure.netsurfp.txt" title="NetSurfP text"/>
        <expand macro="format_output" name="csv2" choice="csv2" format="csv" file="structure.v2.csv" title="NetSurfP-2.0 CSV"/>
        <expand macro="format_output" name="csv3" choice="csv3" format="csv" file="structure.v3.csv" title="NetSurfP-3.0 CSV"/>
        <expand macro="format_output" name="archive" choice="archive" format="zip" file="structure.zip" title="NetSurfP archive"/>
        <expand macro="table_output" name="proteins" title="proteins" columns="id,accession,description,length,helix,strand,coil,exposed,disordered,signal_peptide,cleavage_site,tm_helix_count,tm_strand_count,gpi_anchor,flags">
            <filter>'tsv' in format</filter>
        </expand>
        <expand macro="table_output" name="residues" title="residues" columns="id,n,aa,rsa,asa,q3,p_q3_H,p_q3_E,p_q3_C,q8,p_q8_G,p_q8_H,p_q8_I,p_q8_B,p_q8_E,p_q8_S,p_q8_T,p_q8_C,phi,psi,disorder,topology,p_signal,p_membrane">
            <filter>'tsv' in format</filter>
        </expand>
    </xml>
    <xml name="localization_outputs">
        <expand macro="format_output" name="localization_json" choice="json" format="json" file="localization.json" title="localization JSON"/>
        <expand macro="format_output" name="loctree" choice="loctree" format="tabular" file="localization.lc3" title="LocTree3 columns">
            <actions>
                <action name="column_names" type="metadata" default="Protein Id,Score,Localization,Gene Ontology Terms"/>
            </actions>
        </expand>
        <expand macro="format_output" name="deeploc" choice="deeploc" format="csv" file="localization.deeploc.csv" title="DeepLoc CSV"/>
        <expand macro="table_output" name="go" title="GO pairs" columns="id,go_id">
            <filter>'go' in format</filter>
        </expand>
        <expand macro="table_output" name="localization" title="localization" columns="id,accession,localization,reliability,source,go_ids,go_terms,hit,identity,evalue,coverage,hit_localization,hit_evidence,exact_match,denovo_localization,sources_agree,runner_up,runner_up_probability,locations,membrane_association,flags,description">
            <filter>'tsv' in format</filter>
        </expand>
    </xml>
</macros>
