-- One row is a ticket, as the journal in tickets.jsonl leaves it.
select
    tickets.ticket_id,  -- The id that the tickets commands take.
    tickets.finding_key,  -- Its finding, as in the findings view.
    tickets.check_name,  -- The check that opened it.
    tickets.subject,  -- What is at issue, starting with the id of its paper or document.
    tickets.document,  -- The record's document to repair. Null for a ticket of the paper's own.
    tickets.status,  -- open, accepted, dismissed or resolved.
    tickets.title,  -- The disagreement in one line.
    tickets.opened_at,  -- When it was first opened, in UTC.
    tickets.updated_at,  -- When it last changed, in UTC.
    tickets.message,  -- The finding's message when it last held.
    tickets.reason,  -- The reason given for its present status.
    findings.repair,  -- What would resolve it.
    findings.location,  -- The file and line to look at, while the finding holds.
    tickets.done  -- Whether nothing is left to do: it is closed, or accepted with no document to repair.
from internal.tickets
left join internal.findings using (finding_key)
order by tickets.opened_at, tickets.finding_key
