! Start-up code and trap handlers for a LEON3 with any number of windows from 3 up.
! The handlers rely on %g7 alone, which the ABI leaves to the system.

	.equ	PSR_ET, 0x20
	.equ	PSR_PIL, 0xf00
	.equ	PSR_START, 0x1080		! supervisor, floating point on, window 0
	.equ	FRAME, 96

	.macro	vector handler, count=1
	.rept	\count
	rd	%psr, %l0
	ba	\handler
	 rd	%wim, %l3
	nop
	.endr
	.endm

	.macro	function name
	.global	\name
	.type	\name, #function
\name:
	.endm

! Leaves the highest window number in \to.
	.macro	last_window to
	rd	%asr17, \to
	and	\to, 31, \to
	.endm

! Makes the next younger window the invalid one, and spills it. %l3 holds %wim.
	.macro	spill_oldest
	last_window %l4
	sll	%l3, %l4, %l4
	srl	%l3, 1, %g7
	or	%g7, %l4, %g7
	save
	wr	%g7, %wim
	nop; nop; nop
	std	%l0, [%sp + 0]
	std	%l2, [%sp + 8]
	std	%l4, [%sp + 16]
	std	%l6, [%sp + 24]
	std	%i0, [%sp + 32]
	std	%i2, [%sp + 40]
	std	%i4, [%sp + 48]
	std	%i6, [%sp + 56]
	restore
	.endm

! Fills the invalid window, which is \depth restores away, and makes the next older one invalid.
! With three windows that is the handler's own, so none is invalid meanwhile. %l3 holds %wim.
	.macro	fill depth
	last_window %l4
	srl	%l3, %l4, %l4
	sll	%l3, 1, %l5
	wr	%g0, %wim
	nop; nop; nop
	.rept	\depth
	restore
	.endr
	ldd	[%sp + 0], %l0
	ldd	[%sp + 8], %l2
	ldd	[%sp + 16], %l4
	ldd	[%sp + 24], %l6
	ldd	[%sp + 32], %i0
	ldd	[%sp + 40], %i2
	ldd	[%sp + 48], %i4
	ldd	[%sp + 56], %i6
	.rept	\depth
	save
	.endr
	wr	%l4, %l5, %wim
	nop; nop; nop
	.endm

	.text
	.align	4096
function trap_table
	vector	halt, 5
	vector	window_overflow			! 0x05
	vector	window_underflow		! 0x06
	vector	halt, 10
	vector	interrupt, 15			! 0x11 to 0x1f
	vector	halt, 0x63
	vector	flush_windows			! 0x83
	vector	halt, 0x7c
	.size	trap_table, . - trap_table

function _start
	set	trap_table, %g1
	wr	%g1, %tbr
	wr	%g0, 2, %wim
	set	PSR_START | PSR_ET, %g1
	wr	%g1, %psr
	nop; nop; nop
	set	0x40400000 - FRAME, %sp
	mov	0, %fp
	call	main
	 nop
	ta	0
	.size	_start, . - _start

function halt
	ta	0				! traps are off here
	.size	halt, . - halt

function window_overflow
	spill_oldest
	jmp	%l1
	 rett	%l2
	.size	window_overflow, . - window_overflow

function window_underflow
	fill	2
	jmp	%l1
	 rett	%l2
	.size	window_underflow, . - window_underflow

! Gives a handler a valid window and a frame, and turns traps on with interrupts masked.
	.macro	enter_frame
	srl	%l3, %l0, %l4			! the shift reads only CWP
	btst	1, %l4
	be	1f
	 nop
	spill_oldest
1:	sub	%fp, FRAME + 32, %sp
	or	%l0, PSR_PIL, %l4
	wr	%l4, %psr
	wr	%l4, PSR_ET, %psr
	nop; nop; nop
	.endm

! Turns traps off, brings back the window that rett enters, and restores the condition codes.
	.macro	leave_frame
	wr	%l0, %psr
	nop; nop; nop
	rd	%wim, %l3
	last_window %l4
	srl	%l3, 1, %l5
	sll	%l3, %l4, %l4
	or	%l5, %l4, %l5
	srl	%l5, %l0, %l5
	btst	1, %l5
	be	1f
	 nop
	fill	1
1:	wr	%l0, %psr
	nop; nop; nop
	.endm

! Calls on_interrupt(level), which must leave the floating-point registers alone.
function interrupt
	rd	%tbr, %l7
	enter_frame
	rd	%y, %l6
	st	%g1, [%sp + FRAME]
	std	%g2, [%sp + FRAME + 8]
	std	%g4, [%sp + FRAME + 16]
	srl	%l7, 4, %o0
	call	on_interrupt
	 and	%o0, 15, %o0
	ld	[%sp + FRAME], %g1
	ldd	[%sp + FRAME + 8], %g2
	ldd	[%sp + FRAME + 16], %g4
	wr	%l6, %y
	leave_frame
	jmp	%l1
	 rett	%l2
	.size	interrupt, . - interrupt

! `ta 3`: calls deep enough to push every window of the program out to its stack.
function flush_windows
	enter_frame
	last_window %o0
	call	descend
	 nop
	leave_frame
	jmp	%l2
	 rett	%l2 + 4
	.size	flush_windows, . - flush_windows

function descend
	save	%sp, -FRAME, %sp
	subcc	%i0, 1, %o0
	ble	1f
	 nop
	call	descend
	 nop
1:	ret
	 restore
	.size	descend, . - descend

	.section .note.GNU-stack, "", @progbits
