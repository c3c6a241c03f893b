(class_declaration name: (_) @name) @definition
(interface_declaration name: (_) @name) @definition
(enum_declaration name: (_) @name) @definition
(record_declaration name: (_) @name) @definition
(annotation_type_declaration name: (_) @name) @definition
(enum_constant name: (_) @name) @definition
(method_declaration name: (_) @name) @function
(constructor_declaration name: (_) @name) @function
(field_declaration declarator: (variable_declarator name: (_) @name)) @definition
(constant_declaration declarator: (variable_declarator name: (_) @name)) @definition

[(string_literal) (character_literal)] @literal
(import_declaration) @sorted
(lambda_expression parameters: (inferred_parameters) @transparent)

(variable_declarator name: (_) @constant value: (_) @value)
(enum_constant name: (_) @constant arguments: (_) @value)
(formal_parameter name: (_) @local)
(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))
(import_declaration) @import
