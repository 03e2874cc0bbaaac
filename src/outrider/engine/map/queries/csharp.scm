(namespace_declaration name: (_) @name) @module
(file_scoped_namespace_declaration name: (_) @name @last) @module
(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @struct
(interface_declaration name: (_) @name) @interface
(enum_declaration name: (_) @name) @enum
(delegate_declaration name: (_) @name) @type
(method_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name) @method
(destructor_declaration name: (_) @name) @method
(operator_declaration operator: _ @name) @method
(conversion_operator_declaration type: (_) @name) @method
(local_function_statement name: (_) @name) @function
(property_declaration name: (_) @name [(accessor_list) (arrow_expression_clause)] @body) @property
(indexer_declaration "this" @name [(accessor_list) (arrow_expression_clause)] @body) @property
(event_declaration name: (_) @name (accessor_list) @body) @property
