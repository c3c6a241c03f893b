(abstract_class_declaration name: (_) @name) @definition
(interface_declaration name: (_) @name) @definition
(type_alias_declaration name: (_) @name) @definition
(enum_declaration name: (_) @name) @definition
(internal_module name: (_) @name) @definition
(function_signature name: (_) @name) @definition
(method_signature name: (_) @name) @definition
(abstract_method_signature name: (_) @name) @definition
(public_field_definition name: (_) @name) @definition
(interface_body (property_signature name: (_) @name) @definition)
(type_alias_declaration value: (object_type (property_signature name: (_) @name) @definition))
(enum_assignment name: (_) @name) @definition
(ambient_declaration) @wrapper
(class_body (decorator) @prefix)

(required_parameter) @transparent
(interface_body "," @ignore)
(object_type "," @ignore)
(property_signature name: (string) @transparent)
(union_type "|" @ignore)
(union_type (union_type) @transparent)

(public_field_definition name: (_) @variable value: (_) @value)
(enum_body) @counted
(required_parameter pattern: (identifier) @local)
(optional_parameter pattern: (identifier) @local)
(extends_clause value: (_) @base)
