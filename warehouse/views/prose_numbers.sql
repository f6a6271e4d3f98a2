-- One row is a number in the prose of a document of the record. Its history is left out.
select
    document,  -- The document.
    text,  -- The number as printed.
    value,  -- Its value. Null unless the status is number.
    parts,  -- The two ends of a range, or the numbers of 84.2/83.4.
    unit,  -- The printed unit, such as %.
    uncertainty,  -- The number printed after ±.
    status,  -- number, range, multiple or text.
    trim(regexp_replace(context, '[\s\pZ]+', ' ', 'g')) as context,  -- The words around it.
    line,  -- The line on which it starts.
    source_id || ':' || line as location  -- The file and line.
from internal.prose_numbers
