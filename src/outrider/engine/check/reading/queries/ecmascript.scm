(comment) @comment
[(string) (template_string) (regex)] @string

(program (_) @statement)
(statement_block (_) @statement)
(class_body (_) @statement)
(switch_body (_) @statement)
(switch_case body: (_) @statement)
(switch_default body: (_) @statement)
(decorator) @decorator

; The methods of an object, and the rows of a table of cases.
(object (method_definition) @statement)
(array [(array) (object)] @statement)

[(arguments) (array) (object)] @list
