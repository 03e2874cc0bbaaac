(function_declaration name: (_) @name) @function
(method_declaration name: (_) @name) @method
(method_elem name: (_) @name) @method
(type_spec name: (_) @name type: (struct_type (field_declaration_list) @body)) @struct
(type_spec name: (_) @name type: (interface_type "{" @body)) @interface
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(var_spec name: (_) @name value: (expression_list . (func_literal body: (_) @body))) @function
