(function_definition declarator: (_) @name) @function
(declaration
  declarator: [
    (function_declarator)
    (pointer_declarator declarator: [(function_declarator) (pointer_declarator declarator: (function_declarator))])
  ] @name) @function
(struct_specifier name: (_) @name body: (_)) @struct
(union_specifier name: (_) @name body: (_)) @union
(enum_specifier name: (_) @name body: (_)) @enum
(type_definition declarator: (_) @name) @type
(preproc_function_def name: (_) @name parameters: (_) @last) @macro
