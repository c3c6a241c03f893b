(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @definition
(expression_statement (assignment left: (identifier) @name)) @definition
(expression_statement (assignment right: (assignment left: (identifier) @name))) @definition
(type_alias_statement left: (_) @name) @definition
(decorated_definition) @wrapper

; Docstrings are comments.
(module . (expression_statement . (string) .) @ignore)
(module (comment) . (expression_statement . (string) .) @ignore)
(function_definition body: (block . (expression_statement . (string) .) @ignore))
(class_definition body: (block . (expression_statement . (string) .) @ignore))

[(block) (module)] @aligned
[(string) (concatenated_string)] @quoted
[(format_specifier) (interpolation "=")] @literal
(float) @number
(integer) @caseless
[";" (line_continuation)] @ignore
[(expression_list) (tuple)] @as.tuple
[(pattern_list) (tuple_pattern)] @as.pattern @tuple
[(subscript) (expression_statement) (type_parameter) (match_statement) (case_clause)] @tuple
(class_definition superclasses: (_) @transparent)
(call arguments: (argument_list . (generator_expression) .) @transparent)

; In brackets, an annotation is parsed as an expression.
(type) @transparent
(generic_type (type_parameter) @transparent) @as.subscript
(member_type) @as.attribute
(splat_type) @as.list_splat
[(union_type) (binary_operator operator: "|")] @as.union
(union_type (type [(union_type) (binary_operator operator: "|")] @transparent))
(binary_operator left: (binary_operator operator: "|") @transparent operator: "|")

(assignment left: (identifier) @variable right: (_) @value)
(assignment left: [(pattern_list (identifier) @variable) (tuple_pattern (identifier) @variable)]) @value
(module (expression_statement (augmented_assignment left: (identifier) @variable) @value))
(module (expression_statement (assignment left: (subscript value: (identifier) @variable)) @value))
(parameters (identifier) @local)
(lambda_parameters (identifier) @local)
(typed_parameter (identifier) @local)
(default_parameter name: (identifier) @local)
(typed_default_parameter name: (identifier) @local)
(keyword_argument name: (_) @label)
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @base))
[(import_statement) (import_from_statement)] @import
