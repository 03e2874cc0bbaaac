"""Reading both versions of a changed file into rows of one statement each, whatever their layout.

`lines` gathers a version's lines, and `literals` masks its comments and strings. `tree` splits a whole file into rows
by its syntax tree, and `indentation` splits the hunks of a bare diff. `spacing` spells every row alike, `source` is
what the rules query, and `alignment` finds the rows that changed.
"""
