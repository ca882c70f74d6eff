<tool id="nsp_install_model" name="nsp install model" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT" tool_type="manage_data">
    <description>installs a model, with its protein language model</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="runtime"/>
    <command><![CDATA[
export HF_HOME="\$PWD/hub" &&
#if $source.kind == 'folder'
    cd '$__tool_data_path__' &&
    nsp models install '$source.folder'
#else
    nsp models install '$source.kind'
#end if
    --output '$out_file.extra_files_path/$value' &&
cp '$entry' '$out_file'
    ]]></command>
    <configfiles>
        <configfile name="entry">{"data_tables": {"nsp_models": [{"value": "$value", "name": "$name", "path": "$value"}]}}</configfile>
    </configfiles>
    <inputs>
        <conditional name="source">
            <param name="kind" type="select" label="Model">
                <option value="accurate" selected="true">accurate: the best results (downloads 2.6 GB)</option>
                <option value="fast">fast: for proteomes on CPUs (downloads 600 MB)</option>
                <option value="tiny">tiny: for tests (downloads 31 MB)</option>
                <option value="folder">A model directory on this server</option>
            </param>
            <when value="accurate"/>
            <when value="fast"/>
            <when value="tiny"/>
            <when value="folder">
                <param name="folder" type="text" optional="false" label="Path" help="From nsp models install, nsp models import or nsp train. Absolute, or relative to Galaxy's tool-data directory."/>
            </when>
        </conditional>
        <expand macro="data_table_entry"/>
    </inputs>
    <outputs>
        <data name="out_file" format="data_manager_json"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <conditional name="source">
                <param name="kind" value="tiny"/>
            </conditional>
            <param name="value" value="downloaded"/>
            <param name="name" value="Tiny, downloaded"/>
            <output name="out_file" ftype="data_manager_json">
                <assert_contents>
                    <has_json_property_with_text property="path" text="downloaded"/>
                </assert_contents>
            </output>
        </test>
        <!-- The source is the directory that the first test installed. -->
        <test expect_num_outputs="1">
            <conditional name="source">
                <param name="kind" value="folder"/>
                <param name="folder" value="nsp_models/downloaded"/>
            </conditional>
            <param name="value" value="copied"/>
            <param name="name" value="Tiny, copied"/>
            <output name="out_file" ftype="data_manager_json">
                <assert_contents>
                    <has_json_property_with_text property="path" text="copied"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
Installs a model for the nsp tools. Its encoder (the protein language model) is downloaded from Hugging Face, or copied from the directory. The weights are verified against the checksums in the model's manifest. Prediction jobs then need no network.

The first installed model is the default in the tool forms.
    ]]></help>
    <expand macro="citations"/>
</tool>
