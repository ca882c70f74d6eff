<toolbox>
    <tool file="data_source/upload.xml"/>
    <section id="tables" name="Filter and join">
        <tool file="stats/filtering.xml"/>
        <tool file="filters/joiner.xml"/>
    </section>
</toolbox>
