-- One row is a wanted table that comes from a paper's source.
select paper_id, table_id, name, settings, system_words
from internal.table_settings
join internal.paper_identities using (source_id)
semi join wanted using (paper_id, table_id)
