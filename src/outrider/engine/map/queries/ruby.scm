(module name: (_) @name @last) @module
(class name: (_) @name superclass: (_) @last) @class
(class name: (_) @name @last) @class
(singleton_class value: (_) @name @last) @class
(method name: (_) @name parameters: (_) @last) @function
(method name: (_) @name @last) @function
(singleton_method name: (_) @name parameters: (_) @last) @function
(singleton_method name: (_) @name @last) @function
((call method: (identifier) @_call arguments: (argument_list . (simple_symbol) @name)) @property
  (#any-of? @_call "attr_reader" "attr_writer" "attr_accessor"))
