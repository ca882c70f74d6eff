<macros>
    <token name="@TOOL_VERSION@">0.2.0</token>
    <token name="@VERSION_SUFFIX@">0</token>
    <token name="@PROFILE@">25.0</token>
    <xml name="runtime" token_operation="operation_2409">
        <edam_topics>
            <edam_topic>topic_0078</edam_topic>
        </edam_topics>
        <edam_operations>
            <edam_operation>@OPERATION@</edam_operation>
        </edam_operations>
        <xrefs>
            <xref type="bio.tools">nsp-runtime</xref>
        </xrefs>
        <requirements>
            <requirement type="package" version="@TOOL_VERSION@">nsp-runtime</requirement>
        </requirements>
        <stdio>
            <exit_code range="137" level="fatal_oom" description="The job ran out of memory"/>
            <exit_code range="1:" level="fatal" description="The reason is in the tool's standard error"/>
            <!-- These translate the options in nsp's error messages to the form's fields. -->
            <regex match="nsp: error: .*--strict" source="stderr" level="fatal" description="Correct the dataset, or set 'Fail if a record needs repair, renaming or skipping' to No"/>
            <regex match="nsp: error: .*--only" source="stderr" level="fatal" description="See the field 'Only the proteins in this table'"/>
            <regex match="nsp: error: .*--organism\b(?!-)" source="stderr" level="fatal" description="See the field 'Organism'"/>
            <regex match="nsp: error: .*--format" source="stderr" level="fatal" description="See the field 'Outputs' of the tool that predicts"/>
        </stdio>
        <version_command>nsp --version</version_command>
    </xml>

    <!-- nsp's messages quote file names, so each dataset is linked as "FIELD (DATASET NAME)".
         Reads the dictionary `datasets`, and fills `links`. Both are keyed by field. -->
    <token name="@LINK_DATASETS@"><![CDATA[
#import re
#set links = {}
#for field, dataset in datasets.items()
    #if dataset
        #set dataset_name = re.sub('[^A-Za-z0-9 .,:+-]', '_', str(dataset.element_identifier))
        #silent links.update({field: '%s (%s)' % (field, dataset_name[:150])})
        ln -s '$dataset' '${links[field]}' &&
    #end if
#end for]]></token>

    <xml name="sequence_input">
        <param name="input" type="data" format="fasta,fasta.gz,genbank,genbank.gz,embl,gff3,gff3.gz,swiss" label="Protein sequences" help="Protein FASTA, a UniProt flat file, or an annotated genome: GenBank, EMBL, or GFF3 with its sequence."/>
    </xml>
    <xml name="strict">
        <param argument="--strict" type="boolean" truevalue="--strict" falsevalue="" checked="false" label="Fail if a record needs repair, renaming or skipping" help="Otherwise such records are listed in the output 'notices'."/>
    </xml>
    <xml name="organism_options">
        <option value="animal">Animal</option>
        <option value="fungus">Fungus</option>
        <option value="plant">Plant or alga</option>
        <option value="eukaryota">Other eukaryote, or mixed eukaryotes</option>
        <option value="gram-negative">Gram-negative bacterium</option>
        <option value="gram-positive">Gram-positive bacterium without an outer membrane (not mycobacteria)</option>
        <option value="bacteria">Mycobacterium or Corynebacterium; other or mixed bacteria</option>
        <option value="archaea">Archaeon</option>
    </xml>
    <xml name="table_output" tokens="name,title,columns">
        <data name="@NAME@" format="tabular" from_work_dir="results/@NAME@.tsv" label="${tool.name} on ${on_string}: @TITLE@">
            <yield/>
            <actions>
                <action name="column_names" type="metadata" default="@COLUMNS@"/>
            </actions>
        </data>
    </xml>
    <xml name="notices_output">
        <expand macro="table_output" name="notices" title="notices" columns="id,line,action,reason"/>
    </xml>

    <!-- `nsp reference build`, for the tool and for the data manager -->
    <token name="@BUILD_REFERENCE@"><![CDATA[
#set datasets = {'Proteins of known localization': $source}
@LINK_DATASETS@
nsp reference build '${links['Proteins of known localization']}'
    #if $organism
        --organism '$organism'
    #end if
    $experimental
    $extend]]></token>
    <xml name="reference_inputs">
        <param name="source" type="data" format="fasta,fasta.gz,tabular,txt" label="Proteins of known localization" help="A Swiss-Prot flat file, a UniProt TSV download, or FASTA with headers such as '&gt;P1 secreted'."/>
        <param argument="--organism" type="select" optional="true" label="Organism" help="Required for FASTA, and for a table without a lineage column.">
            <expand macro="organism_options"/>
        </param>
        <param argument="--experimental" type="boolean" truevalue="--experimental" falsevalue="" checked="false" label="The labels have experimental evidence" help="UniProt entries have their own evidence codes."/>
        <param argument="--extend" type="boolean" truevalue="--extend embedded" falsevalue="" checked="true" label="Include the 30,000 proteins of the bundled reference"/>
    </xml>
    <xml name="data_table_entry">
        <param name="value" type="text" optional="false" label="Identifier" help="Workflows store this value.">
            <validator type="regex" message="Use only letters, digits, '_', '-' and '.'.">^[A-Za-z0-9][A-Za-z0-9_.-]*$</validator>
        </param>
        <param name="name" type="text" optional="false" label="Display name"/>
    </xml>

    <xml name="citations">
        <citations>
            <citation type="doi">10.1093/nar/gkac439</citation>
            <citation type="doi">10.1093/nar/gku396</citation>
            <citation type="doi">10.1126/science.ade2574</citation>
        </citations>
    </xml>
</macros>
