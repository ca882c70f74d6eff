<toolbox tool_path="${tool_conf_dir}/tools/nsp">
    <section id="nsp" name="Protein annotation">
        <tool file="nsp_annotate.xml"/>
        <tool file="nsp_structure.xml"/>
        <tool file="nsp_localize.xml"/>
        <tool file="nsp_extract.xml"/>
        <tool file="nsp_compare.xml"/>
        <tool file="nsp_split.xml"/>
        <tool file="nsp_merge.xml"/>
        <tool file="nsp_reference.xml"/>
    </section>
</toolbox>
