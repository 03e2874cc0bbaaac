(function_definition name: (_) @name ":" @body) @function
(class_definition name: (_) @name ":" @body) @class
(type_alias_statement left: (_) @name) @type
