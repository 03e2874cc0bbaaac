[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal) (char_literal)] @string

(source_file (_) @statement)
(block (_) @statement)
(declaration_list (_) @statement)
(match_block (_) @statement)
(field_declaration_list (_) @statement)
(enum_variant_list (_) @statement)

; The rows of a table of cases.
(array_expression [(tuple_expression) (array_expression)] @statement)

[(arguments) (array_expression) (field_initializer_list)] @list

; The grammar does not look inside a macro, whose braces often hold whole functions.
[(macro_definition) (macro_invocation)] @opaque
