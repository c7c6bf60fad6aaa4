//! The signals by which faults end a program, as SPARC Linux numbers them.

/// An illegal instruction.
pub const SIGILL: u8 = 4;
/// A breakpoint.
pub const SIGTRAP: u8 = 5;
/// A tag overflow.
pub const SIGEMT: u8 = 7;
/// An arithmetic exception.
pub const SIGFPE: u8 = 8;
/// An end that cannot be caught.
pub const SIGKILL: u8 = 9;
/// A misaligned access.
pub const SIGBUS: u8 = 10;
/// An access that memory does not allow.
pub const SIGSEGV: u8 = 11;
/// A write that nobody reads.
pub const SIGPIPE: u8 = 13;

/// From signal 1 up.
const NAMES: &str = "HUP INT QUIT ILL TRAP ABRT EMT FPE KILL BUS SEGV SYS PIPE ALRM TERM URG STOP \
                     TSTP CONT CHLD TTIN TTOU IO XCPU XFSZ VTALRM PROF WINCH LOST USR1 USR2";

/// Such as `SIGSEGV`.
pub fn name(signal: u8) -> String {
    match signal.checked_sub(1).and_then(|index| NAMES.split(' ').nth(index.into())) {
        Some(name) => format!("SIG{name}"),
        None => format!("signal {signal}"),
    }
}
