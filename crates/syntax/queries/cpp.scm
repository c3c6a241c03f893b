(class_specifier name: (_) @name body: (_)) @definition
(namespace_definition name: (_) @name) @scope
(alias_declaration name: (_) @name) @definition
(concept_definition name: (_) @name) @definition
(template_declaration) @wrapper

(raw_string_literal) @literal

(field_declaration declarator: (_) @constant default_value: (_) @value)
(base_class_clause [(type_identifier) (qualified_identifier) (template_type)] @base)
[(using_declaration) (namespace_alias_definition)] @import
