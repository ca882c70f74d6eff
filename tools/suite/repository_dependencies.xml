<repositories description="The nsp tools, with their data managers">
    <repository name="nsp" owner="nsp"/>
    <repository name="data_manager_nsp" owner="nsp"/>
</repositories>
