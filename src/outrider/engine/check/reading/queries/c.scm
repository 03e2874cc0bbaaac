(comment) @comment
[(string_literal) (char_literal) (system_lib_string)] @string

(translation_unit (_) @statement)
(compound_statement (_) @statement)
(declaration_list (_) @statement)
(field_declaration_list (_) @statement)
(case_statement (_) @statement)
(case_statement value: (_) @inline)

; What stands between `#if` and `#endif` is level with what stands around it.
(preproc_if (_) @statement)
(preproc_ifdef (_) @statement)
(preproc_elif (_) @statement)
(preproc_else (_) @statement)
[(preproc_if) (preproc_ifdef) (preproc_elif) (preproc_else)] @inline

; The rows of a table of cases.
(initializer_list (initializer_list) @statement)

[(argument_list) (initializer_list) (enumerator_list)] @list
