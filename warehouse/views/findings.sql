-- One row is a discrepancy that holds now, in one document that states it.
select
    finding_key,  -- The check, subject and document. It has one ticket, ever.
    check_name,  -- The check that found it.
    subject,  -- What is at issue, starting with the id of its paper or document.
    document,  -- The record's document that states it, or is at fault. Null where none is.
    severity,  -- info, warning or error. Info opens no ticket until a person confirms it.
    acknowledged,  -- Whether the record has been repaired: it has the caveat, or dropped the claim.
    message,  -- The disagreement, its possible innocent causes, and what has been measured.
    title,  -- The disagreement in one line.
    repair,  -- What would resolve its ticket.
    location,  -- The file and line to look at.
    method,  -- model if it rests on what the second reader proposed, and else rule.
    confirmed,  -- Whether it is info, and has a ticket because a person confirmed it.
    confirm_as  -- The id that `tickets confirm` takes. Null where there is nothing to confirm.
from internal.findings
order by finding_key
