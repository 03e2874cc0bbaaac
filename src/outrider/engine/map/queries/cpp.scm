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
