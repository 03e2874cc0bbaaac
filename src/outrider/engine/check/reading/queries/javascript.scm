(jsx_text) @string
(jsx_element) @list
