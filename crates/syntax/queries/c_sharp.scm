(namespace_declaration name: (_) @name) @scope
(class_declaration name: (_) @name) @definition
(interface_declaration name: (_) @name) @definition
(struct_declaration name: (_) @name) @definition
(record_declaration name: (_) @name) @definition
(enum_declaration name: (_) @name) @definition
(enum_member_declaration name: (_) @name) @definition
(delegate_declaration name: (_) @name) @definition
(property_declaration name: (_) @name) @definition
(event_declaration name: (_) @name) @definition
(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(local_function_statement name: (_) @name) @function
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @definition

[(string_literal) (verbatim_string_literal) (raw_string_literal) (interpolated_string_expression) (character_literal)] @literal
[(preproc_region) (preproc_endregion)] @ignore
(using_directive) @sorted

(variable_declarator name: (_) @constant "=" (_) @value)
(property_declaration name: (_) @constant value: (_) @value)
(enum_member_declaration_list) @counted
(parameter name: (_) @local)
(argument name: (_) @label)
(base_list (_) @base)
(using_directive) @import
