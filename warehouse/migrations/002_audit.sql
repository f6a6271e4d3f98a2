-- The project's own checks, and what its settings say of any check.
create table internal.user_checks (
    source_id varchar not null,
    check_name varchar not null,
    query varchar not null
);

create table internal.check_settings (
    source_id varchar not null,
    check_name varchar not null,
    severity varchar not null
);

-- By check, where one caveat does not answer them all.
alter table internal.statements add caveats map(varchar, varchar);

-- For a check that gave no rows: `off`, `idle`, `passed` or `error`, and the same in words.
alter table internal.check_runs add outcome varchar;
alter table internal.check_runs add detail varchar;

-- quality/checks/__init__.py says what these hold.
alter table internal.check_results alter paper_id drop not null;
alter table internal.check_results add document varchar;
alter table internal.check_results add repair varchar;
alter table internal.check_results add cells varchar[];
alter table internal.check_results add rests_on varchar[];
alter table internal.check_results add facts json;

alter table internal.findings alter location drop not null;
alter table internal.findings add claim varchar;
alter table internal.findings add quote varchar;
alter table internal.findings add cells varchar[];
alter table internal.findings add facts json;

-- Each run that a night planned. `state` is finished, crashed or waiting, and `detail` says why.
create table internal.night_runs (
    night_id varchar not null,
    run_id varchar not null,
    study_id varchar not null,
    arm varchar not null,
    seed integer not null,
    state varchar not null,
    detail varchar not null
);
