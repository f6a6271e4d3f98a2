-- One row a file under results/imports/. `file`: the name of the one that was imported.
create table internal.imports (
    source_id varchar not null,
    file varchar not null,
    imported_at timestamp not null
);

-- Its values as stored. The studies, runs and metrics that they make up are worked out from these.
create table internal.imported_values (
    source_id varchar not null,
    study varchar not null,
    cell_id varchar,
    arm varchar,
    factors map(varchar, varchar) not null,
    scale varchar not null,
    dataset varchar,
    seed bigint not null,
    status varchar not null,
    metric varchar,
    split varchar,
    scoring varchar,
    point map(varchar, varchar),
    value double,
    seconds double,
    device varchar,
    finished_at timestamp,
    signature varchar,
    note varchar,
    inherited varchar not null,
    line integer
);

-- Imported arms that no factorial takes in: their factors may not say all in which they differ,
-- or their study has too many.
create table internal.undescribed_arms (
    source_id varchar not null,
    study_id varchar not null,
    arm varchar not null
);

-- The rows of study_runs that imported runs stand in for.
create table internal.displaced_runs (
    source_id varchar not null,
    study_id varchar not null,
    arm varchar not null,
    seed bigint not null,
    run_id varchar not null
);

alter table internal.study_runs alter seed type bigint;
alter table internal.runs alter seed type bigint;
alter table internal.runs alter device drop not null;
alter table internal.runs alter seconds drop not null;
alter table internal.runs alter finished_at drop not null;
-- These three are null for a run that was trained here.
alter table internal.runs add imported_at timestamp;
alter table internal.runs add imported_in varchar;
alter table internal.runs add named_cell varchar;
