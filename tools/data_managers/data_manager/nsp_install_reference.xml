<tool id="nsp_install_reference" name="nsp install reference" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT" tool_type="manage_data">
    <description>installs a reference of proteins with known localization</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="runtime"/>
    <command><![CDATA[
@BUILD_REFERENCE@
    --output '$out_file.extra_files_path/$value' &&
cp '$entry' '$out_file'
    ]]></command>
    <configfiles>
        <configfile name="entry">{"data_tables": {"nsp_references": [{"value": "$value", "name": "$name", "path": "$value"}]}}</configfile>
    </configfiles>
    <inputs>
        <expand macro="reference_inputs"/>
        <expand macro="data_table_entry"/>
    </inputs>
    <outputs>
        <data name="out_file" format="data_manager_json"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="source" value="located.fasta" ftype="fasta"/>
            <param name="organism" value="animal"/>
            <param name="extend" value="false"/>
            <param name="value" value="mine"/>
            <param name="name" value="Four proteins"/>
            <output name="out_file" ftype="data_manager_json">
                <assert_contents>
                    <has_json_property_with_text property="path" text="mine"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
Builds a reference from a dataset, such as a Swiss-Prot flat file, and offers it to all users of the nsp tools. This is optional: nsp has a bundled reference.

Of UniProt's entries, those with a single, experimentally supported location are kept.
    ]]></help>
    <expand macro="citations"/>
</tool>
