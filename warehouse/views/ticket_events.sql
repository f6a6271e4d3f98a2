-- One row is a change to a ticket.
select
    event_number,  -- Its place in the journal.
    ticket_id,  -- The ticket.
    event,  -- opened, updated, accepted, dismissed, resolved or reopened.
    happened_at,  -- When, in UTC.
    reason  -- Why: a person's words for a decision, and otherwise what the audit saw.
from internal.ticket_events
order by event_number
