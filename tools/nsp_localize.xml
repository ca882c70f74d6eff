<tool id="nsp_localize" name="nsp localize" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>predicts subcellular localization, secreted proteins and signal peptides (LocTree)</description>
    <macros>
        <import>prediction_macros.xml</import>
        <import>help_macros.xml</import>
    </macros>
    <expand macro="runtime" operation="operation_2489"/>
    <command><![CDATA[
#if $model == 'none' and $advanced.method.name not in ('loctree3', 'loctree2')
    echo "The field 'Localization method' requires a model. Select one, or ask your Galaxy administrator to install one." >&2 &&
    exit 1 &&
#end if
#set datasets = {'Protein sequences': $input, 'Organism table': $advanced.organism_table}
@LINK_DATASETS@
nsp localize '${links['Protein sequences']}'
    @RUN_OPTIONS@
    @LOCALIZATION_OPTIONS@
    ]]></command>
    <expand macro="offline"/>
    <inputs>
        <expand macro="sequence_input"/>
        <expand macro="organism"/>
        <expand macro="model">
            <!-- add_value needs explicit columns. -->
            <column name="value" index="0"/>
            <column name="name" index="1"/>
            <column name="path" index="2"/>
            <filter type="add_value" value="none" name="No model (only for the methods LocTree3 and LocTree2)"/>
        </expand>
        <expand macro="formats">
            <expand macro="localization_formats"/>
        </expand>
        <expand macro="advanced">
            <expand macro="localization_settings"/>
        </expand>
    </inputs>
    <outputs>
        <expand macro="run_outputs">
            <expand macro="localization_outputs"/>
        </expand>
    </outputs>
    <tests>
        <!-- Defaults. The model's weights are random, but the proteins are in the bundled reference. -->
        <test expect_num_outputs="4">
            <param name="input" value="located.fasta" ftype="fasta"/>
            <param name="organism" value="animal"/>
            <param name="model" value="random"/>
            <output name="localization" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="5"/>
                    <has_n_columns n="22"/>
                    <has_line_matching expression="P61626\t\w+\tsecreted\t\d+\thomology\tGO:0005576\t.*"/>
                    <has_line_matching expression="P07305\t\w+\tnucleus\t.*"/>
                </assert_contents>
            </output>
            <output name="pdf" ftype="pdf">
                <assert_contents>
                    <has_size min="10000"/>
                </assert_contents>
            </output>
        </test>
        <!-- The method denovo, and the other formats -->
        <test expect_num_outputs="7">
            <param name="input" value="located.fasta" ftype="fasta"/>
            <param name="organism" value="animal"/>
            <param name="model" value="random"/>
            <param name="format" value="html,json,go,loctree,deeploc"/>
            <section name="advanced">
                <conditional name="method">
                    <param name="name" value="denovo"/>
                </conditional>
                <param name="min_reliability" value="0"/>
            </section>
            <output name="go" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="P61626\tGO:\d{7}"/>
                </assert_contents>
            </output>
            <output name="loctree" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="P07305\t\d+\t[a-z ]+\t.* GO:\d{7}.*"/>
                </assert_contents>
            </output>
            <output name="deeploc" ftype="csv">
                <assert_contents>
                    <has_n_lines n="5"/>
                    <has_n_columns n="13" sep=","/>
                </assert_contents>
            </output>
            <output name="localization_json" ftype="json">
                <assert_contents>
                    <has_text text="&quot;source&quot;:&quot;denovo&quot;" n="4"/>
                </assert_contents>
            </output>
            <output name="html" ftype="html">
                <assert_contents>
                    <has_text text="id=&quot;details-0&quot;"/>
                </assert_contents>
            </output>
        </test>
        <!-- LocTree3 without a model, with an installed reference and BLAST database -->
        <test expect_num_outputs="3">
            <param name="input" value="located.fasta" ftype="fasta"/>
            <param name="organism" value="animal"/>
            <param name="model" value="none"/>
            <param name="format" value="tsv"/>
            <section name="advanced">
                <conditional name="method">
                    <param name="name" value="loctree3"/>
                    <conditional name="profiles">
                        <param name="source" value="installed"/>
                        <param name="installed" value="located"/>
                    </conditional>
                </conditional>
                <conditional name="reference">
                    <param name="source" value="installed"/>
                    <param name="installed" value="located"/>
                </conditional>
            </section>
            <output name="localization" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="P61626\t\w+\tsecreted\t100\thomology\t.*"/>
                </assert_contents>
            </output>
            <output name="run" ftype="json">
                <assert_contents>
                    <has_json_property_with_text property="reference" text="located"/>
                    <has_text text="4 sequences"/>
                </assert_contents>
            </output>
        </test>
        <!-- The default method requires a model -->
        <test expect_failure="true" expect_exit_code="1">
            <param name="input" value="located.fasta" ftype="fasta"/>
            <param name="organism" value="animal"/>
            <param name="model" value="none"/>
            <assert_stderr>
                <has_text text="requires a model"/>
            </assert_stderr>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Predicts the subcellular localization of each protein from its sequence, by combining homologs of known localization with a protein language model.
It is an independent implementation of LocTree3 with its own open models, so its predictions differ from LocTree3's.
@INPUT_HELP@@LOCALIZATION_HELP@@COMMON_HELP@
    ]]></help>
    <expand macro="citations"/>
</tool>
