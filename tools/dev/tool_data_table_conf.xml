<!-- The model that staging.install_model installs -->
<tables>
    <table name="nsp_models" comment_char="#" allow_duplicate_entries="false">
        <columns>value, name, path</columns>
        <file path="${__HERE__}/nsp_models.loc"/>
    </table>
</tables>
