-- One row is a claim's change from one arm to another, at a point of its scope. An arm is a setting
-- of the credited factors, or one of the claim's own two rows. Those count in every column of their
-- table, whatever is known of their factors. Keys are MD5 digests, because DuckDB's own hash
-- collides on labels that differ in a digit or two.
with own_rows as (
    select distinct
        subject,
        json_array(baseline.paper_id, baseline.table_id, baseline.row_label) as from_row,
        json_array(treatment.paper_id, treatment.table_id, treatment.row_label) as to_row
    from internal.claim_cells
    join internal.cells as treatment on treatment.cell_id = treatment_cell
    join internal.cells as baseline on baseline.cell_id = baseline_cell
    where treatment.table_id = baseline.table_id and treatment.column_label = baseline.column_label
        and subject in (select subject from scope_points)
)

select
    *,
    md5_number(json_array(metric, factors, from_levels)) as from_arm,
    md5_number(json_array(metric, factors, to_levels)) as to_arm
from scope_points
union all
select scope_points.*, md5_number(metric || from_row), md5_number(metric || to_row)
from scope_points
join own_rows using (subject)
