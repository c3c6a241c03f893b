(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @definition
(struct_item name: (_) @name) @definition
(enum_item name: (_) @name) @definition
(enum_variant name: (_) @name) @definition
(union_item name: (_) @name) @definition
(field_declaration name: (_) @name) @definition
(trait_item name: (_) @name) @definition
(type_item name: (_) @name) @definition
(associated_type name: (_) @name) @definition
(const_item name: (_) @name) @definition
(static_item name: (_) @name) @definition
(mod_item name: (_) @name) @definition
(macro_definition name: (_) @name) @definition
(impl_item !trait type: (_) @name) @scope
(impl_item trait: (_) @name type: (_) @owner) @scope
(attribute_item) @prefix

[(string_literal) (raw_string_literal) (char_literal)] @literal
[(tuple_type) (tuple_pattern)] @tuple
(expression_statement) @transparent
(expression_statement [(return_expression) (break_expression) (continue_expression)] ";" @ignore)
(empty_statement) @ignore
(match_arm value: (block) @transparent)
(match_arm "," @ignore)
(closure_expression body: (block) @transparent)
(macro_invocation (token_tree) @expressions)
(or_pattern "|" @ignore) @transparent
[(use_declaration) (mod_item !body)] @sorted
(use_list (_) @sorted)

(const_item name: (_) @constant value: (_) @value)
(static_item name: (_) @constant value: (_) @value)
(enum_variant name: (_) @constant value: (_) @value)
(impl_item trait: (_) @base)
[(use_declaration) (mod_item !body)] @import
