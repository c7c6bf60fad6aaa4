pushdef(`_diversion', divnum)divert(-1)
# The macros that coursework expects of macro_defs.m. docs/coursework.md gives their meanings.

# Defines a macro whose name is plain text unless arguments follow: `field' is a common word.
define(`_with_arguments', `define(`$1', `ifelse($'`#, 0, ``$1'_comment', `_$1')($'`@)')dnl
define(`_$1', `$2')')
define(`_size', `(ifelse(`$2', `', `$1', `$2'))')
define(`_locals', `ifdef(`last_sym', `last_sym', 0)')
_with_arguments(`align_d', `eval((($1) + ($2) - 1) / ($2) * ($2))')

define(`local_var', `define(`last_sym', 0)')
_with_arguments(`var', `define(`last_sym', eval((_locals - _size(`$2', `$3')) & -($2)))$1 = last_sym')

define(`struct_s', 64)
_with_arguments(`arg_d', `eval(64 + 4 * ($1))')

define(`_enter', `define(`_function', ``$1'')`.global' $1; `.align' 4
$1: `save %sp', eval((_locals - 92) & -8), `%sp'')
define(`begin_main', `_enter(`main')')
define(`end_main', ``mov 1, %g1
ta 0'')
_with_arguments(`begin_fn', `_enter(`$1')undefine(`last_sym')
')
_with_arguments(`end_fn', `ifelse(`$1', _function, ``ret
restore' ifelse(`$2', `', `', `$2, $3, $4')
`.type' $1, `"function"'; `.size' $1, . - $1
undefine(`_function')', ``.error "this end_fn does not name the function that begin_fn began"'')')

_with_arguments(`begin_struct', `define(`_record', ``$1'')define(`_used', 0)define(`_strictest', 0)')
_with_arguments(`field', `define(`_used', align_d(_used, `$2'))_record`_$1' = _used`'dnl
define(`_used', eval(_used + _size(`$2', `$3')))dnl
ifelse(eval(($2) > _strictest), 1, `define(`_strictest', eval($2))')')
_with_arguments(`end_struct', `define(`align_of_$1', _strictest)dnl
define(`size_of_$1', ifelse(_strictest, 0, 0, `align_d(_used, _strictest)'))')

_with_arguments(`cdef', `define(`$1', `$2')`! $1 = $2 $3'')
_with_arguments(`comment', `')

# Leaves $1 * $2 in $3, from the top bit of $2 down.
define(`_times', `ifelse(eval($2 < 2), 1, ``mov' $1, $3', `_times(`$1', eval($2 / 2), `$3')
`sll' $3, 1, $3`'ifelse(eval($2 % 2), 1, `
`add' $3, $1, $3')')')
_with_arguments(`cmul', `ifelse(eval(($2) > 0), 1, `_times(`$1', eval($2), `$3')
`mov' $3, $4', ``.error "cmul multiplies by a positive constant"'')')
divert(_diversion)popdef(`_diversion')dnl
