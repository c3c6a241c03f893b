(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(class name: (_) @name) @definition
(module name: (_) @name) @definition
(assignment left: (constant) @name) @definition
(heredoc_body) @suffix @literal

[(string) (chained_string)] @quoted
[(regex) (subshell) (delimited_symbol) (character) (bare_string) (bare_symbol)] @literal
";" @ignore
(method_parameters) @transparent

(assignment left: [(constant) (scope_resolution)] @constant right: (_) @value)
(operator_assignment left: (constant) @constant right: (_) @value)
(assignment left: (left_assignment_list (constant) @constant)) @value
(program (assignment left: (constant) @constant) . (heredoc_body) @value)
(body_statement (assignment left: (constant) @constant) . (heredoc_body) @value)
(superclass (_) @base)
((call !receiver method: (_) @_mixin arguments: (argument_list (_) @base)) (#any-of? @_mixin "include" "prepend"))
((call !receiver method: (_) @_load) @import (#any-of? @_load "require" "require_relative"))
