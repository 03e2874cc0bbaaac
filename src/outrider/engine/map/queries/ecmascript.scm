; What JavaScript and TypeScript share. A function or class is often a value that is given a name.
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(method_definition name: (_) @name) @method
(variable_declarator name: (identifier) @name value: (class body: (_) @body)) @class
(variable_declarator name: (identifier) @name value: (_ parameters: (_) body: (_) @body)) @function
(variable_declarator name: (identifier) @name value: (arrow_function body: (_) @body)) @function
(pair key: (_) @name value: (_ parameters: (_) body: (_) @body)) @method
(pair key: (_) @name value: (arrow_function body: (_) @body)) @method
(assignment_expression left: (_) @name right: (class body: (_) @body)) @class
(assignment_expression left: (_) @name right: (_ parameters: (_) body: (_) @body)) @function
(assignment_expression left: (_) @name right: (arrow_function body: (_) @body)) @function
(export_statement "default" @name value: (class body: (_) @body)) @class
(export_statement "default" @name value: (_ body: (_) @body)) @function

; A wrapped function, such as `const Row = memo((props) => ...)`.
((variable_declarator
  name: (identifier) @name
  value: (call_expression function: (_) @_wrapper arguments: (arguments . (_ body: (_) @body)))) @function
  (#match? @_wrapper "^([A-Z][a-z]\\w*\\.)?\\w+$"))

; Other exports, without their values.
(export_statement (lexical_declaration (variable_declarator name: (identifier) @name "=" @body) @export))
((assignment_expression
  left: (member_expression) @_target
  right: (object [(shorthand_property_identifier) @name (pair key: (_) @name @last)] @export))
  (#eq? @_target "module.exports"))
((assignment_expression left: (member_expression) @name right: (identifier)) @export
  (#match? @name "^(module\\.)?exports\\b"))
((assignment_expression left: (member_expression) @name @last) @export
  (#match? @name "^(module\\.)?exports\\b"))
