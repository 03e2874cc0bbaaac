(comment) @comment
[
  (string_literal)
  (verbatim_string_literal)
  (raw_string_literal)
  (interpolated_string_expression)
  (character_literal)
] @string

(compilation_unit (_) @statement)
(block (_) @statement)
(declaration_list (_) @statement)
(switch_body (_) @statement)
(switch_section (statement) @statement)
(switch_expression_arm) @statement
(attribute_list) @decorator

[(argument_list) (initializer_expression) (collection_expression) (enum_member_declaration_list)] @list
