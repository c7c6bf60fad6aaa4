pushdef(`__m4_diversion', divnum)divert(-1)
# The macros that coursework expects of macro_defs.m. docs/coursework.md gives their meanings.

# Defines a macro whose name is plain text unless arguments follow: `field' is a common word.
define(`__m4_with_arguments', `define(`$1', `ifelse($'`#, 0, ``$1'__m4_comment', `__m4_$1')($'`@)')dnl
define(`__m4_$1', `$2')')
define(`__m4_size', `(ifelse(`$2', `', `$1', `$2'))')
define(`__m4_locals', `ifdef(`last_sym', `last_sym', 0)')
__m4_with_arguments(`align_d', `eval((($1) + ($2) - 1) / ($2) * ($2))')

define(`local_var', `define(`last_sym', 0)')
__m4_with_arguments(`var', `define(`last_sym', eval((__m4_locals - __m4_size(`$2', `$3')) & -($2)))$1 = last_sym')

define(`struct_s', 64)
__m4_with_arguments(`arg_d', `eval(64 + 4 * ($1))')

define(`__m4_enter', `define(`__m4_function', ``$1'')`.global' $1; `.align' 4
$1: `save %sp', eval((__m4_locals - 92) & -8), `%sp'')
define(`begin_main', `__m4_enter(`main')')
define(`end_main', ``mov 1, %g1
ta 0'')
__m4_with_arguments(`begin_fn', `__m4_enter(`$1')undefine(`last_sym')
')
__m4_with_arguments(`end_fn', `ifelse(`$1', __m4_function, ``ret
restore' ifelse(`$2', `', `', `$2, $3, $4')
`.type' $1, `"function"'; `.size' $1, . - $1
undefine(`__m4_function')', ``.error "this end_fn does not name the function that begin_fn began"'')')

__m4_with_arguments(`begin_struct', `define(`__m4_record', ``$1'')define(`__m4_used', 0)define(`__m4_strictest', 0)')
__m4_with_arguments(`field', `define(`__m4_used', align_d(__m4_used, `$2'))__m4_record`_$1' = __m4_used`'dnl
define(`__m4_used', eval(__m4_used + __m4_size(`$2', `$3')))dnl
ifelse(eval(($2) > __m4_strictest), 1, `define(`__m4_strictest', eval($2))')')
__m4_with_arguments(`end_struct', `define(`align_of_$1', __m4_strictest)dnl
define(`size_of_$1', ifelse(__m4_strictest, 0, 0, `align_d(__m4_used, __m4_strictest)'))')

__m4_with_arguments(`cdef', `define(`$1', `$2')`! $1 = $2 $3'')
__m4_with_arguments(`comment', `')

# Leaves $1 * $2 in $3, from the top bit of $2 down.
define(`__m4_times', `ifelse(eval($2 < 2), 1, ``mov' $1, $3', `__m4_times(`$1', eval($2 / 2), `$3')
`sll' $3, 1, $3`'ifelse(eval($2 % 2), 1, `
`add' $3, $1, $3')')')
__m4_with_arguments(`cmul', `ifelse(eval(($2) > 0), 1, `__m4_times(`$1', eval($2), `$3')
`mov' $3, $4', ``.error "cmul multiplies by a positive constant"'')')
divert(__m4_diversion)popdef(`__m4_diversion')dnl
