<tool id="nsp_merge" name="nsp merge" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>merges the results of chunks</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="runtime"/>
    <command><![CDATA[
#set parts_by_field = {'Part %d' % index: part for index, part in enumerate($parts, 1)}
#set records_by_field = {'Run record %d' % index: record for index, record in enumerate($run_records or [], 1)}
#set datasets = dict(parts_by_field, **records_by_field)
@LINK_DATASETS@
nsp merge
    #for field, link in links.items()
        #if field in records_by_field
            --run-record
        #end if
        '$link'
    #end for
    --output merged
    ]]></command>
    <inputs>
        <param name="parts" type="data" format="tabular,json,csv,gff3,txt" multiple="true" label="Results of one format" help="Usually a collection, from an nsp tool that ran on the chunks of nsp split."/>
        <param name="run_records" argument="--run-record" type="data" format="json" multiple="true" optional="true" label="Run records of the same jobs" help="If given, the job fails unless all parts have the same organism, method, model and reference."/>
    </inputs>
    <outputs>
        <data name="merged" format_source="parts" metadata_source="parts" from_work_dir="merged"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="parts" value="calls-1.tsv,calls-2.tsv" ftype="tabular"/>
            <output name="merged" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="5"/>
                    <has_text text="reliability" n="1"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="parts" value="calls-1.tsv,residues.tsv" ftype="tabular"/>
            <assert_stderr>
                <has_text text="Part 2 (residues.tsv) begins differently"/>
            </assert_stderr>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="parts" value="calls-1.tsv,calls-2.tsv" ftype="tabular"/>
            <param name="run_records" value="tables/run-animal.json,tables/run-plant.json" ftype="json"/>
            <assert_stderr>
                <has_text text="localization.organism='plant'"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Merges results of one format, in order and with one header, into the result of a single job. Run it once per format. An id that occurs in several parts gets a suffix (``p_2``), which is reported on standard error.

It accepts the tables, JSON, CSV, GFF3 and text outputs of the nsp tools, but not their reports or archives. Tables do not record the organism or the model, so select the jobs' run records to have these compared.
    ]]></help>
    <expand macro="citations"/>
</tool>
