use std::fmt;

use crate::{Access, AccessProblem, Exception, trap::Trap};

/// The `tt` of a V8 trap: its index in the trap table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrapType(pub u8);

const INTERRUPTS: u8 = 0x10;
const SOFTWARE: u8 = 0x80;

/// The exceptions of a LEON3.
const NAMES: [(u8, &str); 19] = [
    (0x01, "instruction_access_exception"),
    (0x02, "illegal_instruction"),
    (0x03, "privileged_instruction"),
    (0x04, "fp_disabled"),
    (0x05, "window_overflow"),
    (0x06, "window_underflow"),
    (0x07, "mem_address_not_aligned"),
    (0x08, "fp_exception"),
    (0x09, "data_access_exception"),
    (0x0a, "tag_overflow"),
    (0x0b, "watchpoint_detected"),
    (0x20, "r_register_access_error"),
    (0x21, "instruction_access_error"),
    (0x24, "cp_disabled"),
    (0x29, "data_access_error"),
    (0x2a, "division_by_zero"),
    (0x2b, "data_store_error"),
    (0x2c, "data_access_MMU_miss"),
    (0x3c, "instruction_access_MMU_miss"),
];

impl TrapType {
    /// That of an interrupt of this level.
    pub fn interrupt(level: u8) -> TrapType {
        TrapType(INTERRUPTS + level)
    }

    /// The one that table 7-1 of the V8 manual calls `name`.
    pub fn named(name: &str) -> Option<TrapType> {
        if let Some(level) = name.strip_prefix("interrupt_level_") {
            return level.parse().ok().filter(|it| (1..=15).contains(it)).map(TrapType::interrupt);
        }
        NAMES.iter().find(|(_, known)| *known == name).map(|(number, _)| TrapType(*number))
    }

    /// Table 7-1 of the V8 manual.
    pub fn of(trap: Trap) -> TrapType {
        TrapType(match trap {
            Trap::WindowOverflow | Trap::WindowFlush => 0x05,
            Trap::WindowUnderflow => 0x06,
            Trap::Software(number) => SOFTWARE + number,
            Trap::Exception(exception) => match exception {
                Exception::Access(fault) => match (fault.problem, fault.access) {
                    (AccessProblem::Misaligned(_), _) => 0x07,
                    (_, Access::Execute) => 0x01,
                    (_, Access::Store) => 0x2b,
                    _ => 0x09,
                },
                Exception::IllegalInstruction(_) => 0x02,
                Exception::PrivilegedInstruction(_) => 0x03,
                Exception::FloatDisabled => 0x04,
                Exception::FloatingPoint
                | Exception::FloatRegister(_)
                | Exception::FloatUnit(_) => 0x08,
                Exception::AddressSpace(_) => 0x09,
                Exception::TagOverflow => 0x0a,
                Exception::NoCoprocessor(_) => 0x24,
                Exception::DivisionByZero => 0x2a,
            },
        })
    }
}

impl fmt::Display for TrapType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.0 {
            0x11..=0x1f => "interrupt",
            SOFTWARE.. => "trap_instruction",
            number => NAMES.iter().find(|it| it.0 == number).map_or("unknown", |it| it.1),
        };
        write!(f, "trap {:#04x} ({name})", self.0)
    }
}
