"""What a note of the record states, as pure functions of its text.

`passages` splits a note, and sets apart what it quotes or recalls. From the rest, the other modules
find its numbers, results, citations and advice. Those that read `assertions` find what it says of
the record itself, and `corrections` finds what it has taken back.
"""
