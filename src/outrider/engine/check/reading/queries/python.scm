(comment) @comment
(string) @string

(module (_) @statement)
(block (_) @statement)
(decorator) @decorator

; The rows of a table of cases.
(list [(tuple) (list) (dictionary)] @statement)
(list (call function: (attribute attribute: (identifier) @_name)) @statement (#eq? @_name "param"))

[(argument_list) (list) (tuple) (dictionary)] @list
