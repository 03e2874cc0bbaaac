(comment) @comment
[(raw_string_literal) (interpreted_string_literal) (rune_literal)] @string

(source_file (_) @statement)
(statement_list (_) @statement)
(import_spec_list (_) @statement)
(field_declaration_list (_) @statement)

; As gofmt has it, a case stands level with its switch.
[(expression_case) (type_case) (communication_case) (default_case)] @clause

; The rows of a table of cases.
(literal_value (literal_element (literal_value)) @statement)

[(argument_list) (literal_value) (const_declaration) (var_spec_list) (interface_type)] @list
