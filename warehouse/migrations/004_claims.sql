-- Equal for two spellings of one name, in any paper.
alter table internal.cells add factor_keys map(varchar, varchar);
alter table internal.cells add dataset_key varchar;
alter table internal.cells add split_key varchar;
alter table internal.cells add scoring_key varchar;
-- `named` for this column or row, `inherited` from the table, or inherited and `doubtful`.
alter table internal.cells add metric_origin varchar;
alter table internal.cells add uncertainty_half_digit double;

alter table internal.claims add credit_keys varchar[];
-- For each dimension's key, its name as typed, and its values as typed by their keys.
alter table internal.claims add scope_keys json;
alter table internal.claims add stated_within varchar;
alter table internal.claims add holds_in integer;

-- The paper's cells that bear on a trend. Those of one series differ only in the trend's factor.
create table internal.trend_cells (
    source_id varchar not null,
    subject varchar not null,
    series integer not null,
    level double not null,
    cell_id varchar not null
);

-- The audit rewrites what follows.

alter table internal.arithmetic add origin varchar;
alter table internal.arithmetic add cells varchar[];
alter table internal.arithmetic add facts json;

-- What a ± is multiplied by to give a standard error, on its narrowest and its widest reading.
create table internal.spreads (
    uncertainty_kind varchar,
    runs integer,
    narrowest double not null,
    widest double not null
);

-- A claim's effect, as a change of its credited factors from one list of levels to another.
create table internal.claim_effects (
    subject varchar not null,
    factors varchar[],
    from_levels varchar[],
    to_levels varchar[],
    contrast varchar,
    size double,
    share double,
    worded varchar,
    operands varchar,
    in_fractions boolean,
    unit varchar,
    -- The split that the search keeps to, unless the scope lists splits itself.
    split_key varchar,
    lists_splits boolean,
    evidence varchar,
    cells varchar[],
    obstacle varchar,
    -- Whether the obstacle is a slip in the claim, and not a mere lack of data.
    slip boolean not null
);

-- A place where a claim says that its effect has this sign: a value for each of the dimensions.
create table internal.scope_points (
    subject varchar not null,
    metric varchar not null,
    sign integer not null,
    dimensions varchar[] not null,
    point varchar[] not null
);

-- A claim beside the one that it retests, in the terms of the latter.
create table internal.reruns (
    subject varchar not null,
    original varchar,
    claimed varchar,
    claimed_change varchar,
    found varchar,
    converted varchar,
    agrees boolean,
    obstacle varchar,
    evidence varchar,
    cells varchar[],
    second_hand boolean
);
