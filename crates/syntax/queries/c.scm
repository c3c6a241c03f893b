(function_definition declarator: (_) @name) @function
(declaration declarator: (_) @name) @definition
(field_declaration declarator: (_) @name) @definition
(type_definition declarator: (_) @name) @definition
(struct_specifier name: (_) @name body: (_)) @definition
(union_specifier name: (_) @name body: (_)) @definition
(enum_specifier name: (_) @name body: (_)) @definition
; An enumerator's value may come from its place.
(enumerator_list (enumerator name: (_) @name)) @definition
(preproc_def name: (_) @name) @definition
(preproc_function_def name: (_) @name) @definition

[(string_literal) (concatenated_string)] @quoted
(char_literal) @literal
((preproc_arg) @words (#not-match? @words "[\"']"))

(preproc_def name: (_) @constant value: (_) @value)
(preproc_def name: (_) @constant @value !value)
(init_declarator declarator: (_) @constant value: (_) @value)
(enumerator_list) @counted
(parameter_declaration declarator: (_) @local)
(preproc_include) @import
