-- References between tables are held by the gates in quality/, not by foreign keys: DuckDB
-- cannot delete a child and its parent in one transaction.

create table internal.state (name varchar not null, value varchar not null);

-- One row a file. `stale`: it fails to load and its earlier rows stand. `failed`: it has none.
create table internal.sources (
    source_id varchar not null,
    kind varchar not null,
    identity varchar,
    fingerprint varchar,
    inputs varchar[],
    state varchar not null,
    problem varchar
);

-- Every table with a source_id holds rows of that file, and they are replaced with it.

create table internal.notices (
    source_id varchar not null,
    topic varchar not null,
    subject varchar not null,
    detail varchar not null
);

create table internal.metrics (
    source_id varchar not null,
    metric varchar not null,
    direction varchar,
    minimum double,
    maximum double,
    margin double
);

-- How papers spell the levels that the vocabulary knows, for messages.
create table internal.levels (
    source_id varchar not null,
    factor varchar not null,
    level varchar not null,
    spelling varchar not null
);

create table internal.papers (
    source_id varchar not null,
    paper_id varchar not null,
    title varchar,
    first_author varchar,
    arxiv varchar,
    arxiv_version varchar,
    published date,
    version_date date,
    record varchar
);

create table internal.cells (
    source_id varchar not null,
    cell_id varchar not null,
    paper_id varchar,
    document varchar,
    table_id varchar,
    caption varchar,
    row_label varchar,
    column_label varchar,
    position integer not null,
    factors map(varchar, varchar) not null,
    annotated boolean not null,
    -- Whether the row's factors say all that its label says.
    described boolean not null,
    metric varchar,
    dataset varchar,
    split varchar,
    scoring varchar,
    runs integer,
    text varchar not null,
    -- The value as a decimal string whose last digit is the last one printed.
    digits varchar,
    value double,
    half_digit double,
    -- Of ten, as multiplied into the value: 6 for 223M.
    power integer,
    parts double[],
    unit varchar,
    uncertainty double,
    uncertainty_kind varchar,
    status varchar not null,
    derived boolean not null,
    second_hand boolean not null,
    location varchar not null
);

create table internal.quotes (
    source_id varchar not null,
    cell_id varchar not null,
    quoted_paper varchar not null,
    quoted_table varchar not null,
    quoted_row varchar not null,
    quoted_column varchar
);

-- A derived cell is the mean over its rows here of the operand, or of its gap to the baseline.
create table internal.derivations (
    source_id varchar not null,
    cell_id varchar not null,
    measure varchar not null,
    operand_cell varchar not null,
    baseline_cell varchar
);

create table internal.claims (
    source_id varchar not null,
    subject varchar not null,
    paper_id varchar not null,
    claim_id varchar not null,
    kind varchar not null,
    metric varchar,
    credits varchar[] not null,
    measure varchar,
    stated varchar,
    stated_low varchar,
    stated_high varchar,
    trend varchar,
    scope json,
    reruns varchar,
    location varchar not null
);

-- A pair is one comparison. It has a row for each column that it averages over.
create table internal.claim_cells (
    source_id varchar not null,
    subject varchar not null,
    pair integer not null,
    treatment_cell varchar not null,
    baseline_cell varchar
);

create table internal.statements (
    source_id varchar not null,
    subject varchar not null,
    document varchar not null,
    quote varchar not null,
    caveat varchar
);

create table internal.documents (
    source_id varchar not null,
    document varchar not null,
    title varchar,
    status varchar,
    version varchar,
    filed date,
    published date,
    arxiv varchar,
    doi varchar,
    url varchar,
    first_author varchar,
    consensus varchar,
    formerly varchar[] not null,
    tags varchar[] not null,
    keywords varchar[] not null,
    empty_relations varchar[] not null,
    -- What the document says today: its history and comments are blanked, line for line.
    text varchar not null
);

create table internal.document_links (
    source_id varchar not null,
    document varchar not null,
    relation varchar not null,
    position integer not null,
    target varchar not null,
    line integer not null
);

create table internal.prose_numbers (
    source_id varchar not null,
    document varchar not null,
    line integer not null,
    text varchar not null,
    value double,
    half_digit double,
    parts double[],
    unit varchar,
    uncertainty double,
    status varchar not null,
    context varchar not null
);

create table internal.studies (
    source_id varchar not null,
    study_id varchar not null,
    scale varchar not null,
    trainer json not null,
    corpus json,
    dataset varchar,
    config json not null,
    seeds integer not null,
    device varchar not null,
    priority integer not null,
    max_hours double
);

create table internal.study_arms (
    source_id varchar not null,
    study_id varchar not null,
    arm varchar not null,
    position integer not null,
    factors map(varchar, varchar) not null
);

create table internal.study_claims (
    source_id varchar not null,
    study_id varchar not null,
    subject varchar not null,
    paper_fingerprint varchar not null,
    treatment_arm varchar not null,
    baseline_arm varchar
);

-- The reported cells that an arm reruns. `claimed`: a tested claim names this very cell.
create table internal.study_cells (
    source_id varchar not null,
    study_id varchar not null,
    arm varchar not null,
    cell_id varchar not null,
    claimed boolean not null
);

-- The runs that a study asks for as it now stands, whether or not they have a result.
create table internal.study_runs (
    source_id varchar not null,
    study_id varchar not null,
    arm varchar not null,
    seed integer not null,
    run_id varchar not null
);

create table internal.runs (
    source_id varchar not null,
    run_id varchar not null,
    ran_for varchar not null,
    arm varchar not null,
    factors map(varchar, varchar) not null,
    seed integer not null,
    status varchar not null,
    scale varchar not null,
    dataset varchar,
    device varchar not null,
    versions map(varchar, varchar) not null,
    seconds double not null,
    finished_at timestamp not null
);

create table internal.run_metrics (
    source_id varchar not null,
    run_id varchar not null,
    metric varchar not null,
    split varchar,
    scoring varchar,
    point map(varchar, varchar),
    value double,
    not_finite boolean not null,
    signature varchar,
    note varchar
);

-- The audit rewrites the tables from here to check_results.

create table internal.arithmetic (
    subject varchar not null,
    paper_id varchar not null,
    claim varchar,
    what varchar not null,
    stated varchar not null,
    operands varchar not null,
    evidence varchar not null,
    computed varchar,
    possible boolean,
    obstacle varchar,
    second_hand boolean not null,
    location varchar not null
);

create table internal.cell_verdicts (
    cell_id varchar not null,
    study_id varchar not null,
    measured double,
    measured_sd double,
    seeds integer not null,
    failed_seeds integer not null,
    scale varchar not null,
    verdict varchar not null,
    reason varchar not null,
    rule_version integer not null
);

create table internal.claim_verdicts (
    subject varchar not null,
    study_id varchar,
    reported_effect double,
    measured_effect double,
    ci_low double,
    ci_high double,
    detectable_effect double,
    seeds integer not null,
    failed_seeds integer not null,
    scale varchar,
    verdict varchar not null,
    reason varchar not null,
    rule_version integer not null
);

create table internal.factor_effects (
    study_id varchar not null,
    -- The tested claims that have both arms in this factorial.
    subjects varchar[] not null,
    position integer not null,
    factor varchar not null,
    change varchar,
    held_fixed map(varchar, varchar) not null,
    metric varchar not null,
    split varchar,
    effect double not null,
    ci_low double not null,
    ci_high double not null,
    detectable_effect double not null,
    seeds integer not null,
    scale varchar not null,
    verdict varchar not null,
    summary varchar not null,
    rule_version integer not null
);

create table internal.check_runs (check_name varchar not null, error varchar);

create table internal.check_results (
    check_name varchar not null,
    subject varchar not null,
    paper_id varchar not null,
    claim varchar,
    outcome varchar not null,
    severity varchar not null,
    title varchar,
    message varchar,
    evidence varchar,
    location varchar
);

create table internal.findings (
    finding_key varchar not null,
    check_name varchar not null,
    subject varchar not null,
    document varchar,
    severity varchar not null,
    acknowledged boolean not null,
    title varchar not null,
    message varchar not null,
    repair varchar,
    evidence varchar not null,
    location varchar not null
);

create table internal.tickets (
    ticket_id varchar not null,
    finding_key varchar not null,
    check_name varchar not null,
    subject varchar not null,
    document varchar,
    status varchar not null,
    title varchar not null,
    message varchar not null,
    reason varchar,
    opened_at timestamp not null,
    updated_at timestamp not null
);

create table internal.ticket_events (
    event_number integer not null,
    ticket_id varchar not null,
    event varchar not null,
    happened_at timestamp not null,
    reason varchar
);

create table internal.nights (
    night_id varchar not null,
    started_at timestamp not null,
    finished_at timestamp not null,
    runs_finished integer not null,
    runs_crashed integer not null,
    runs_waiting integer not null,
    tickets_opened integer not null,
    tickets_resolved integer not null
);
