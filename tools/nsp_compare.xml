<tool id="nsp_compare" name="nsp compare" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>counts the proteins of each subcellular localization in several proteomes</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <!-- Unsanitized names are written only to the config file, never to the command. -->
    <options sanitize="false"/>
    <expand macro="runtime"/>
    <command><![CDATA[
#set datasets = {'Localization table %d' % index: table for index, table in enumerate($tables, 1)}
@LINK_DATASETS@
nsp compare
    #for link in links.values()
        '$link'
    #end for
    --names '$names'
    --min-reliability $min_reliability
    $percent
    --output comparison.tsv
    ]]></command>
    <configfiles>
        <configfile name="names"><![CDATA[#for $table in $tables
${' '.join($table.element_identifier.split())}
#end for
]]></configfile>
    </configfiles>
    <inputs>
        <param name="tables" type="data" format="tabular" multiple="true" label="Localization tables" help="One per proteome, from nsp localize or nsp annotate. The dataset names or collection identifiers become the column names."/>
        <param argument="--min-reliability" type="integer" min="0" max="100" value="0" label="Minimum reliability" help="Predictions below it are counted in the row 'less reliable'."/>
        <param argument="--percent" type="boolean" truevalue="--percent" falsevalue="" checked="false" label="Write percentages of each proteome instead of counts"/>
    </inputs>
    <outputs>
        <data name="comparison" format="tabular" from_work_dir="comparison.tsv"/>
    </outputs>
    <tests>
        <test expect_num_outputs="1">
            <param name="tables" value="calls-1.tsv,calls-2.tsv" ftype="tabular"/>
            <output name="comparison" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="localization\tcalls-1.tsv\tcalls-2.tsv"/>
                    <has_line_matching expression="secreted\t1\t1"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Writes a table with one row per class and one column per proteome, from the tables of *nsp localize* or *nsp annotate*. For example::

    localization    strain A    strain B
    cytoplasm       2410        2655
    secreted        96          141

Each protein is counted once, under its primary class. Its further locations are counted in additional rows, such as ``also nucleus``.
    ]]></help>
    <expand macro="citations"/>
</tool>
