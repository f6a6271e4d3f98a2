-- One row is a number of a note that is at fault, or that its paper does not speak to.
from internal.note_results where outcome <> 'agrees' order by source_id, position
