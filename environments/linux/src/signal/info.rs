//! What a handler is told of its signal: the kernel's `siginfo_t`.

use sparcwalk_isa::Addr;
use sparcwalk_simulator::{AccessFault, AccessProblem, Cause, Cpu, Exception, Fault};

use crate::{PROCESS_ID, USER_ID, call::pack};

pub(crate) const SI_USER: i32 = 0;
pub(crate) const SI_KERNEL: i32 = 0x80;
pub(crate) const SI_TIMER: i32 = -2;
pub(super) const SI_TKILL: i32 = -6;
pub(super) const SI_NOINFO: i32 = 32767;

const SEGV_MAPERR: i32 = 1;
const SEGV_ACCERR: i32 = 2;
const BUS_ADRALN: i32 = 1;
const BUS_ADRERR: i32 = 2;
const ILL_ILLOPC: i32 = 1;
const ILL_ILLTRP: i32 = 4;
const ILL_PRVOPC: i32 = 5;
const ILL_COPROC: i32 = 7;
const FPE_INTDIV: i32 = 1;
const FPE_FLTUNK: i32 = 14;
/// Each bit of the current exceptions in `%fsr` with its code, the most telling first: invalid,
/// overflow, underflow, division by zero, inexact.
const FLOAT_CODES: [(u64, i32); 5] = [(0x10, 7), (0x08, 4), (0x04, 5), (0x02, 3), (0x01, 6)];
/// `TRAP_BRKPT` and `EMT_TAGOVF`.
const ONLY_CODE: i32 = 1;

#[derive(Clone, Copy)]
pub(crate) struct Info {
    pub signal: u8,
    pub code: i32,
    detail: Detail,
}

#[derive(Clone, Copy)]
enum Detail {
    /// The sender's process and user, or a timer's id and overruns; then the `sigval`.
    Source([u32; 2], u64),
    /// The address, and the number of a software trap that has no handler.
    Fault(Addr, u8),
}

impl Info {
    pub fn new(signal: u8, code: i32, value: u64) -> Info {
        let sender = if code > 0 { [0, 0] } else { [PROCESS_ID as u32, USER_ID as u32] };
        Info { signal, code, detail: Detail::Source(sender, value) }
    }

    pub fn of_timer(signal: u8, id: u32, value: u64) -> Info {
        Info { signal, code: SI_TIMER, detail: Detail::Source([id, 0], value) }
    }

    pub(super) fn of_fault(cause: Cause, cpu: &Cpu) -> Info {
        let access = |fault: AccessFault| match fault.problem {
            AccessProblem::Unmapped => (SEGV_MAPERR, fault.address),
            AccessProblem::Protected | AccessProblem::TooMuchCode => (SEGV_ACCERR, fault.address),
            AccessProblem::Misaligned(_) => (BUS_ADRALN, fault.address),
            AccessProblem::PastEndOfFile => (BUS_ADRERR, fault.address),
        };
        let (code, address) = match cause {
            Cause::Exception(Exception::Access(fault))
            | Cause::Spill { fault, .. }
            | Cause::Fill { fault, .. } => access(fault),
            Cause::Exception(Exception::IllegalInstruction(_)) => (ILL_ILLOPC, cpu.pc),
            Cause::Exception(Exception::PrivilegedInstruction(_)) => (ILL_PRVOPC, cpu.pc),
            Cause::Exception(Exception::NoCoprocessor(_)) => (ILL_COPROC, cpu.pc),
            Cause::BadSignalFrame => (SI_KERNEL, Addr(0)),
            Cause::UnknownTrap(_) => (ILL_ILLTRP, cpu.pc),
            Cause::Exception(Exception::DivisionByZero) => (FPE_INTDIV, cpu.pc),
            Cause::Exception(Exception::FloatingPoint | Exception::FloatRegister(_)) => {
                let raised = FLOAT_CODES.iter().find(|(bit, _)| cpu.fpu.fsr() & bit != 0);
                (raised.map_or(FPE_FLTUNK, |(_, code)| *code), cpu.pc)
            }
            _ => (ONLY_CODE, cpu.pc),
        };
        let signal = Fault { pc: cpu.pc, cause }.signal();
        let trap = if let Cause::UnknownTrap(number) = cause { number } else { 0 };
        Info { signal, code, detail: Detail::Fault(address, trap) }
    }

    pub(super) fn timer(&self) -> Option<u32> {
        match self.detail {
            Detail::Source([id, _], _) if self.code == SI_TIMER => Some(id),
            _ => None,
        }
    }

    /// Counts expiries of its timer that send no signal of their own, and gives the total.
    pub fn add_overruns(&mut self, count: u32) -> u32 {
        let Detail::Source([_, overruns], _) = &mut self.detail else { return 0 };
        *overruns = overruns.saturating_add(count).min(i32::MAX as u32);
        *overruns
    }

    /// Where the part that depends on the code begins.
    pub(super) fn detail_offset(word: usize) -> usize {
        12usize.next_multiple_of(word)
    }

    pub fn bytes(&self, word: usize) -> Vec<u8> {
        let mut bytes = pack(4, &[self.signal.into(), 0, self.code as u64]);
        bytes.resize(Info::detail_offset(word), 0);
        match self.detail {
            Detail::Source(source, value) => {
                bytes.extend(pack(4, &source.map(u64::from)));
                bytes.extend(pack(word, &[value]));
            }
            Detail::Fault(address, trap) => {
                bytes.extend(pack(word, &[address.0]));
                bytes.extend(pack(4, &[trap.into()]));
            }
        }
        bytes.resize(128, 0);
        bytes
    }
}
