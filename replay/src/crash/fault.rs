//! Says in one sentence what went wrong.

use sparcwalk_crashes::{Crash, Older, Producer, Thread};
use sparcwalk_isa::{Abi, Addr, BiasedSp, Instruction, Op, Reg, Source, decode};
use sparcwalk_session::{CodePlace, Run, instruction_at};
use sparcwalk_simulator::{Machine, MemoryUse, TrapType};
use sparcwalk_walker::{Lack, Location, Target};

/// Linux reports only the page of some faults, and an address in the first is from a null pointer.
const PAGE: u64 = 8192;
/// An sp this far below a stack has run out of it. One further away has been overwritten.
const OVERFLOW_REACH: u64 = 1 << 20;
const BAD_FILL: &str = "likely a saved %fp was overwritten, as a window is being filled from there";

/// Table 14 of the V9 manual, and the traps of UltraSPARC's MMU.
const V9_TRAPS: [(u16, &str); 15] = [
    (0x08, "instruction_access_exception"),
    (0x0a, "instruction_access_error"),
    (0x10, "illegal_instruction"),
    (0x11, "privileged_opcode"),
    (0x20, "fp_disabled"),
    (0x21, "fp_exception_ieee_754"),
    (0x22, "fp_exception_other"),
    (0x23, "tag_overflow"),
    (0x28, "division_by_zero"),
    (0x30, "data_access_exception"),
    (0x32, "data_access_error"),
    (0x34, "mem_address_not_aligned"),
    (0x64, "fast_instruction_access_MMU_miss"),
    (0x68, "fast_data_access_MMU_miss"),
    (0x6c, "fast_data_access_protection"),
];

fn trap(crash: &Crash) -> Option<String> {
    let number = crash.cause.trap?;
    let name = match (u8::try_from(number), number) {
        (Ok(number), _) if !crash.arch.has_v9_cpu() => return Some(TrapType(number).to_string()),
        (_, 0x80..0xc0) => "spill",
        (_, 0xc0..0x100) => "fill",
        (_, 0x100..0x180) => "trap_instruction",
        _ => V9_TRAPS.iter().find(|it| it.0 == number).map_or("unknown", |it| it.1),
    };
    Some(format!("trap {number:#04x} ({name})"))
}

fn is_trap(crash: &Crash, words: &[&str]) -> bool {
    trap(crash).is_some_and(|trap| words.iter().any(|word| trap.contains(word)))
}

/// Whether the pc itself could not be fetched.
pub(super) fn is_fetch(crash: &Crash) -> bool {
    is_trap(crash, &["instruction_access"])
        || crash.cause.address == Some(crash.threads[0].pc) && is_memory_signal(crash)
}

fn is_memory_signal(crash: &Crash) -> bool {
    matches!(crash.cause.signal.as_deref(), Some("SIGSEGV" | "SIGBUS") | None)
}

/// Whether the instruction at the pc made an access that failed.
fn is_data_access(crash: &Crash) -> bool {
    let has_address = crash.cause.address.is_some() && is_memory_signal(crash);
    !is_fetch(crash) && (has_address || is_trap(crash, &["data_access", "not_aligned"]))
}

/// The same, or a store that failed after it had left the processor.
fn is_access_or_store(crash: &Crash) -> bool {
    is_data_access(crash) || is_trap(crash, &["data_store_error"])
}

/// The access that `insn` makes, if its registers are known.
fn access(insn: Instruction, machine: &Machine) -> Option<MemoryUse> {
    let is_known = |reg| !machine.thread().lacks(Lack::Register(Location::Cpu(reg)));
    let is_known = is_known(insn.rs1()) && (insn.has_immediate() || is_known(insn.rs2()));
    MemoryUse::of(insn, &machine.hardware.cpu).filter(|_| is_known)
}

/// Whether `insn` would fault as reported; `None` if it might.
pub(super) fn explains(
    crash: &Crash,
    insn: Option<Instruction>,
    machine: &Machine,
) -> Option<bool> {
    let mnemonic = insn.map_or("", |it| it.op().row().mnemonic);
    let is_ticc = insn.is_some_and(|it| matches!(it.op(), Op::Ticc | Op::Tcc));
    if is_trap(crash, &["trap_instruction"]) {
        return Some(is_ticc);
    } else if is_trap(crash, &["division_by_zero"]) {
        return Some(is_ticc || mnemonic.contains("div"));
    } else if is_trap(crash, &["illegal_instruction"]) {
        // A processor may lack an instruction that is valid.
        return insn.is_none_or(|it| it.op() == Op::Unimp).then_some(true);
    } else if !is_data_access(crash) {
        return None;
    }
    let Some(insn) = insn else { return Some(false) };
    if MemoryUse::of(insn, &machine.hardware.cpu).is_none() {
        // A jump can be misaligned, and the kernel's spills and fills are put down to these.
        use Op::*;
        let ops = [Jmpl, Return, Rett, Save, Restore, Flushw, Ticc, Tcc, Flush];
        return (!ops.contains(&insn.op())).then_some(false);
    }
    let used = access(insn, machine)?;
    match crash.cause.address {
        Some(address) => Some(address.0 / PAGE == used.address.0 / PAGE),
        None if is_trap(crash, &["not_aligned"]) => {
            Some(!used.address.is_aligned(used.size.max(1)))
        }
        None => Some(true),
    }
}

fn instruction(machine: &Machine) -> Option<Instruction> {
    let thread = machine.thread();
    thread.code_at(thread.pc()).filter(|_| thread.pc().is_aligned(4))?;
    decode(thread.read_u32(thread.pc())?, thread.arch())
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WindowTransfer {
    Spill,
    Fill,
}

/// Whether the instruction at the pc moves a local or an in to or from its slot of the save area.
pub(super) fn window_transfer(machine: &Machine) -> Option<WindowTransfer> {
    let (insn, abi) = (instruction(machine)?, Abi::of(machine.thread().arch()));
    let slot = (insn.rd().number() as u64).checked_sub(16)? * abi.word() + abi.bias();
    let is_slot = match insn.source() {
        Source::Immediate(offset) => offset as u64 == slot,
        Source::Register(reg) => reg == Reg::G0 && slot == 0,
    };
    match insn.op() {
        _ if insn.rs1() != Reg::SP || !is_slot => None,
        Op::St | Op::Std | Op::Stx => Some(WindowTransfer::Spill),
        Op::Ld | Op::Ldd | Op::Ldx => Some(WindowTransfer::Fill),
        _ => None,
    }
}

/// A handler that moves windows stands in the invalid one, or has cleared `%wim`.
pub(super) fn is_in_window_handler(thread: &Thread) -> bool {
    let is_marked = |wim: u32| wim == 0 || thread.cwp.is_some_and(|cwp| wim >> (cwp % 32) & 1 != 0);
    thread.has_traps_off && matches!(thread.older, Older::Wim(wim) if is_marked(wim))
}

/// The signal or the trap, with the producer's own words.
pub(super) fn event(crash: &Crash) -> Option<String> {
    match (crash.cause.signal.clone().or_else(|| trap(crash)), &crash.cause.message) {
        (Some(event), Some(message)) => Some(format!("{event}, \"{message}\",")),
        (None, Some(message)) => Some(format!("\"{message}\"")),
        (event, None) => event,
    }
}

pub(super) fn sentence(crash: &Crash, name: Option<&str>, run: &Run<'_>) -> String {
    use Producer::*;
    let (machine, pc) = (&run.machine, run.machine.thread().pc());
    let mut text = match (crash.producer, name) {
        (Rtems | Zephyr | QemuSystem | Gaisler, Some(name)) => format!("Task \"{name}\""),
        (Oops, Some(name)) => format!("Process \"{name}\""),
        (_, Some(name)) => format!("Thread \"{name}\""),
        (Core | QemuUser | HotSpot, None) => "The program".to_owned(),
        (_, None) => "The processor".to_owned(),
    };
    text += &event(crash).map_or(" stopped".to_owned(), |event| format!(" met {event}"));
    let place = CodePlace::of(run, pc, None);
    text += &if place.symbol.is_some() { format!(" at {place}") } else { format!(" at {pc}") };
    text.extend(instruction_at(run, pc).map(|it| format!(", executing `{it}`")));
    // An oops says in words what went wrong.
    let is_access =
        is_access_or_store(crash) || crash.producer == Oops && crash.cause.trap.is_none();
    let used = instruction(machine).and_then(|insn| access(insn, machine)).filter(|_| is_access);
    // The registers give the byte, where the report may give only its page.
    let reported = crash.cause.address.filter(|_| is_access);
    let used = used.filter(|it| reported.is_none_or(|at| at.0 / PAGE == it.address.0 / PAGE));
    let address = used.map(|it| it.address).or(reported);
    text.extend(address.map(|address| format!(" with the address {address}")));
    if crash.cause.is_error_mode {
        text += ", and entered error mode as traps were disabled";
    }
    let misaligned = used.filter(|it| !it.address.is_aligned(it.size.max(1))).map(|it| it.size);
    let trouble =
        stack_trouble(crash, run, address).filter(|_| is_access || is_memory_signal(crash));
    let cause = match misaligned {
        _ if is_fetch(crash) => Some(wild_pc(run)),
        _ if trouble.is_some() => trouble,
        _ if address.is_some_and(|address| address.0 < PAGE / 2) => {
            Some("likely a pointer was null".into())
        }
        Some(size) => Some(format!("that address is not a multiple of {size}")),
        None => None,
    };
    text + &cause.map_or(".".to_owned(), |cause| format!("; {cause}."))
}

fn register(run: &Run<'_>, reg: Reg) -> Option<u64> {
    Location::Cpu(reg).read(&run.machine.thread())
}

fn wild_pc(run: &Run<'_>) -> String {
    let pc = run.machine.thread().pc();
    match register(run, Reg::O7).map(|link| run.abi().address(link)) {
        Some(link) if link.plus(8) == pc => "likely it returned through an overwritten link",
        _ if pc.0 < PAGE / 2 => "likely it called a null pointer",
        _ => "likely it jumped through a bad pointer",
    }
    .to_owned()
}

fn stack_trouble(crash: &Crash, run: &Run<'_>, address: Option<Addr>) -> Option<String> {
    let (thread, abi, first) = (run.machine.thread(), run.abi(), &crash.threads[0]);
    let sp = BiasedSp(register(run, Reg::SP)?).address(abi);
    let tasks = run.kernel().map(|kernel| kernel.tasks(&thread)).unwrap_or_default();
    let current = tasks.tasks.iter().find(|task| Some(task.control_block) == tasks.current);
    let stack = current.and_then(|task| task.stack.clone()).unwrap_or(thread.stack().range);
    let is_below = |at: Addr| at < stack.start && stack.start.0 - at.0 <= OVERFLOW_REACH;
    let op = instruction(&run.machine).map(Instruction::op);
    let is_of_frame =
        instruction(&run.machine).is_some_and(|it| matches!(it.rs1(), Reg::SP | Reg::FP));
    let (moved, is_aligned) = (window_transfer(&run.machine), sp.is_aligned(abi.stack_alignment()));
    let is_access = is_access_or_store(crash);
    // A flush does not stand in the invalid window, but the frame that fails begins a new page.
    let fp = register(run, Reg::FP).map(|fp| BiasedSp(fp).address(abi).0);
    let begins_page = fp.is_some_and(|fp| fp / (PAGE / 2) == sp.0 / (PAGE / 2) + 1);
    let is_at_edge = is_in_window_handler(first) || first.has_traps_off && begins_page;
    Some(match moved.filter(|_| first.has_traps_off && is_access) {
        Some(_) if !is_aligned => format!("the sp of a window, {sp}, is misaligned"),
        Some(WindowTransfer::Spill) => {
            let link =
                register(run, Reg::O7).and_then(|it| run.symbols().describe(abi.address(it)));
            let owner = link.map_or(String::new(), |call| format!(" of the frame at {call}"));
            format!("likely the stack ran out during the spill of the window{owner}")
        }
        Some(WindowTransfer::Fill) => BAD_FILL.into(),
        None if is_at_edge && op.is_none() && is_trap(crash, &["data_"]) => {
            format!("likely the stack ran out during a spill, at the sp {sp}")
        }
        None if is_below(sp) || is_of_frame && address.is_some_and(is_below) => {
            let during = if op == Some(Op::Save) { " during a spill" } else { "" };
            format!("the stack, which ends at {}, ran out{during}", stack.start)
        }
        None if is_access && matches!(op, Some(Op::Restore | Op::Return)) => BAD_FILL.into(),
        None if is_access && !is_aligned => format!("its sp, {sp}, is misaligned"),
        None => return None,
    })
}
