(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @function
(class_declaration name: (_) @name) @definition
(lexical_declaration (variable_declarator name: (identifier) @name)) @definition
(lexical_declaration (variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression)])) @function
(variable_declaration (variable_declarator name: (identifier) @name)) @definition
(variable_declarator value: (object (pair key: [(property_identifier) (string)] @name) @definition))
(program (expression_statement (assignment_expression left: (member_expression) @name)) @function)
(export_statement) @wrapper

(string) @quoted
[(regex) (string_fragment)] @literal
(number) @number
";" @ignore
(for_statement ";" @keep)
(program (empty_statement) @ignore)
(statement_block (empty_statement) @ignore)
(arrow_function parameters: (_) @transparent)
(new_expression arguments: (_) @transparent)
(pair key: (string) @transparent)
(pair_pattern key: (string) @transparent)
; `(a?.b).c` throws where `a?.b.c` does not.
(member_expression object: (parenthesized_expression (member_expression (optional_chain))) @keep)

((variable_declarator name: (identifier) @variable value: (_) @value) (#not-match? @value "^require\\("))
(program (expression_statement (assignment_expression left: (identifier) @variable right: (_) @value)))
((assignment_expression left: (member_expression object: (_) @_exports property: (_) @variable) right: (_) @value)
  (#any-of? @_exports "exports" "module.exports"))
((assignment_expression left: (_) @_exports right: (object (pair key: (_) @variable value: (_) @value)))
  (#eq? @_exports "module.exports"))
(export_statement "default" @variable value: (_) @value)
(arrow_function parameter: (identifier) @local)
[(import_statement) (export_statement) (variable_declarator)] @import
