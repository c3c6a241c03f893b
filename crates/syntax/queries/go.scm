(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @function
(type_spec name: (_) @name) @definition
(type_alias name: (_) @name) @definition
(field_declaration name: (_) @name) @definition
(method_elem name: (_) @name) @definition
(var_spec name: (identifier) @name) @definition
(const_spec name: (identifier) @name) @definition
; Such a constant's value comes from its place.
((const_declaration (const_spec name: (identifier) @name)) @definition (#match? @definition "iota"))
((comment) @keep @prefix (#match? @keep "^//go:"))

[(interpreted_string_literal) (raw_string_literal) (rune_literal)] @literal
[(int_literal) (float_literal) (imaginary_literal)] @caseless
[";" (empty_statement)] @ignore
(for_clause ";" @keep)
(_ result: (parameter_list . (parameter_declaration !name) @transparent .) @transparent)
(import_spec) @sorted

(const_declaration) @counted
(var_spec name: (identifier) @constant value: (_) @value)
; A directive such as `//go:embed` may give it its value.
(var_spec name: (identifier) @constant type: (_) @value !value)
(parameter_declaration name: (identifier) @local)
(short_var_declaration left: (expression_list (identifier) @local))
(import_spec) @import
