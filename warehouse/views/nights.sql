-- One row is a night that ran to its end on this machine.
select
    night_id,  -- The id of its Prefect flow run.
    started_at,  -- When it started, in UTC.
    finished_at,  -- When it ended, in UTC.
    runs_finished,  -- The runs that gave a result.
    runs_crashed,  -- The runs that gave none. The next night tries them again.
    runs_waiting,  -- The runs left for another night, for want of time or a GPU.
    tickets_opened,  -- The tickets that it opened or reopened.
    tickets_resolved  -- The tickets that it resolved.
from internal.nights
order by started_at
