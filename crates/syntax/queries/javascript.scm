(field_definition property: (_) @name) @definition

(field_definition property: (_) @variable value: (_) @value)
(formal_parameters (identifier) @local)
(assignment_pattern left: (identifier) @local)
(class_heritage (_) @base)
