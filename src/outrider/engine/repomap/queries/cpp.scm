; `class EXPORT Name { ... }` parses as a function.
(function_definition type: [(class_specifier) (struct_specifier)] declarator: (identifier) @name) @class

(namespace_definition name: (_) @name) @module
(class_specifier name: (_) @name body: (_)) @class
(field_declaration
  declarator: [
    (function_declarator)
    (pointer_declarator declarator: (function_declarator))
    (reference_declarator (function_declarator))
  ] @name) @function
(declaration declarator: [(reference_declarator (function_declarator)) (operator_cast)] @name) @function
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name @last) @type
