-- One row is an annotated cell with a metric, beside its measurement at the best scale there is.
select
    cells.cell_id,  -- The cell, as in the reported view.
    cells.paper_id,  -- The paper that prints it.
    cells.table_id,  -- The table's id in the paper file.
    cells.row_label,  -- The row's label.
    cells.column_label,  -- The column's label.
    cells.metric,  -- What both numbers measure.
    cells.dataset,  -- The data that the paper used.
    verdicts.study_id,  -- The study that measured it.
    cells.value as reported,  -- The paper's number. Null where it prints a status such as fail.
    verdicts.measured,  -- The mean over the judged seeds that trained. Null if most failed.
    verdicts.measured_sd,  -- Their standard deviation.
    coalesce(verdicts.seeds, 0) as seeds,  -- The seeds judged, failed ones included.
    coalesce(verdicts.failed_seeds, 0) as failed_seeds,  -- Those of them that did not train.
    verdicts.scale,  -- reduced, full or rescored. A reduced measurement is not comparable.
    coalesce(verdicts.verdict, 'not_run')
        as verdict,  -- reproduced, not_reproduced, inconclusive, not_comparable or not_run.
    coalesce(verdicts.reason, 'No study has measured this cell.') as reason,  -- Why, in words.
    cells.text as reported_text,  -- The cell as printed.
    verdicts.rule_version  -- The version of the rules that gave the verdict.
from internal.judged_cells as cells
left join internal.cell_verdicts as verdicts using (cell_id)
where cells.annotated and cells.metric is not null and not cells.derived and cells.status <> 'tick'
order by verdicts.study_id nulls last, cells.paper_id, cells.position
