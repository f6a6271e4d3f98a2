-- Each note and paper file as the findings saw it. A repair refuses one that differs.
create table internal.checked_files (source_id varchar not null, checksum varchar not null);
