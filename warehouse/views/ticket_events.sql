-- One row is a change to a ticket.
select
    event_number,  -- Its place in the journal.
    ticket_id,  -- The ticket.
    event,  -- opened, confirmed, updated, accepted, dismissed, resolved, reopened, commented, applied or seen.
    happened_at,  -- When, in UTC.
    reason  -- A person's words for a decision or a comment, the repair applied, or what the audit saw or changed.
from internal.ticket_events
order by event_number
