(comment) @comment
[(string) (regex) (string_array) (subshell) (character) (uninterpreted)] @string
(heredoc_body) @heredoc

(program (_) @statement)
(body_statement (_) @statement)
(begin (_) @statement)
(then (_) @statement)
(else (_) @statement)
(ensure (_) @statement)
(do (_) @statement)
[(rescue) (ensure) (else) (elsif) (when) (in_clause) "end"] @clause

; The rows of a table of cases.
(array [(array) (hash)] @statement)

[(argument_list) (array) (hash) (block_body)] @list
