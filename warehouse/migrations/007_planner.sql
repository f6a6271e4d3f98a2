-- Two cells of a claim's own paper that differ only in the factors that it credits.
create table internal.ablations (
    source_id varchar not null,
    subject varchar not null,
    -- Which of the claim's own comparisons they bear on.
    treatment_cell varchar not null,
    without_cell varchar not null,
    with_cell varchar not null
);

alter table internal.studies add min_seeds integer;
-- `derived`: the planner added it. `corpus`: the files that it rescores.
alter table internal.study_arms add derived boolean;
alter table internal.study_arms add corpus json;
-- A range has a row for each of its pairs. A trend has one, with the arms that are in its scope.
alter table internal.study_claims add pair integer;
alter table internal.study_claims add trend_arms varchar[];
alter table internal.study_claims alter treatment_arm drop not null;

-- Where runs at full scale give the cell's verdict, what its released output gave.
alter table internal.cell_verdicts add released struct(
    study_id varchar, measured double, verdict varchar, reason varchar
);

-- Where it is inconclusive, the studies whose further seeds could decide it.
alter table internal.cell_verdicts add open_in varchar[];

-- `comparable`: the runs have the paper's scale and protocol.
alter table internal.claim_verdicts add comparable boolean;
alter table internal.claim_verdicts add seeds_needed integer;
