-- One row is a correction, with the file of the document that had the error.
select corrections.rowid as correction, corrections.* exclude (corrected),
    case when corrected = corrections.document then corrected else names.document end as corrected,
    case when corrected = corrections.document then source_id else names.file end as corrected_file,
    corrected is not null and corrected_file is null as is_dangling
from internal.corrections
left join internal.document_names as names on names.name = lower(corrected)
order by source_id, line, correction
