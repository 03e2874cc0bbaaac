[(line_comment) (block_comment)] @comment
[(string_literal) (character_literal)] @string

(program (_) @statement)
(block (_) @statement)
(constructor_body (_) @statement)
(class_body (_) @statement)
(interface_body (_) @statement)
(enum_body (enum_constant) @statement)
(enum_body_declarations (_) @statement)
(switch_block (_) @statement)
(switch_block_statement_group (_) @statement)
(switch_label) @inline
[(annotation) (marker_annotation)] @decorator

; The rows of a table of cases.
(array_initializer (array_initializer) @statement)
(argument_list (method_invocation) @statement (#match? @statement "^(Arguments[.]of|arguments)[(]"))

[(argument_list) (array_initializer)] @list
