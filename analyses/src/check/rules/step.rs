//! What a rule sees of an instruction and of the machine.

use std::ops::Range;

use sparcwalk_course::Course;
use sparcwalk_isa::{Abi, Addr, BiasedSp, Instruction, Op, Reg};
use sparcwalk_session::Loaded;
use sparcwalk_simulator::{
    Access, Caller, Cpu, Event, Hardware, Machine, Memory, MemoryUse, Thread, TrueStack,
};

use super::{compiled::RunningFrame, finding::Mark};
use crate::guest::{destination, function_name, reads};

/// The running thread, before or after an instruction.
pub(super) struct View<'a> {
    pub cpu: &'a Cpu,
    pub memory: &'a Memory,
    pub thread: &'a Thread,
    pub truth: &'a TrueStack,
    pub loaded: &'a Loaded<'a>,
    pub abi: Abi,
    /// What surrounds the program, if this is the first thread of coursework.
    pub course: Option<&'a Course>,
    steps: u64,
}

impl<'a> View<'a> {
    #[inline]
    pub fn of(machine: &'a Machine, is_course: bool, loaded: &'a Loaded<'a>) -> Option<View<'a>> {
        let Hardware { cpu, memory, thread, stats, .. } = &machine.hardware;
        let course = (is_course && thread.id == 1).then(|| machine.environment()).flatten();
        let (truth, abi) = (thread.truth.as_ref()?, Abi::of(cpu.arch));
        Some(View { cpu, memory, thread, truth, loaded, abi, course, steps: stats.instructions })
    }

    /// The address that `reg` holds.
    #[inline]
    pub fn address_in(&self, reg: Reg) -> Addr {
        self.cpu.address(self.cpu.get(reg))
    }

    /// The address that `%fp` stands for.
    pub fn fp(&self) -> Addr {
        BiasedSp(self.cpu.get(Reg::FP)).address(self.abi)
    }

    #[inline]
    pub fn here(&self) -> RunningFrame {
        RunningFrame { sp: self.cpu.sp(), fp: self.fp(), level: self.truth.level(), abi: self.abi }
    }

    /// Whether this is a guest's trap handler with traps off, which may visit any window.
    pub fn in_raw_handler(&self) -> bool {
        !self.cpu.supervisor.traps_enabled && self.truth.interruptions() > 0
    }

    /// Whether the instruction at `pc` is coursework that no known compiler wrote.
    pub fn is_hand_written(&self, pc: Addr) -> bool {
        self.course.is_some_and(|course| course.is_hand_written(pc))
    }

    pub fn can_spill_to(&self, sp: Addr) -> bool {
        self.memory.check(Access::Store, sp, self.abi.save_area_size()).is_ok()
    }

    pub fn is_code(&self, pc: Addr) -> bool {
        pc.is_aligned(4) && self.memory.permissions(pc).is_some_and(|allowed| allowed.execute)
    }

    pub fn instruction(&self, pc: Addr) -> Option<Instruction> {
        self.memory.instruction(pc, self.cpu.arch)
    }

    /// An address as `name+0x10`, or else as a number.
    pub fn place(&self, pc: Addr) -> String {
        self.loaded.symbols.name_or_address(pc)
    }

    /// The function that holds `pc`, for use in a sentence.
    pub fn function(&self, pc: Addr) -> String {
        function_name(self.loaded.symbols, pc).unwrap_or_else(|| format!("the function at {pc}"))
    }
}

/// An instruction, and how things stood before it.
pub(super) struct Executing {
    pub insn: Instruction,
    pub mark: Mark,
    pub sp: Addr,
    /// The integer register that it writes. `ldd` writes the next one too.
    pub written: Option<Reg>,
    pub memory: Option<MemoryUse>,
    /// The frame that waits for this one to return.
    pub caller: Option<Caller>,
    /// The window: saves less restores since the stack began.
    pub level: isize,
    /// How many signals and traps have yet to return.
    pub interruptions: usize,
    /// The jump whose delay slot this is.
    pub jump: Option<Addr>,
    /// The depth of the function that has flushed the windows, until it returns.
    pub flusher: Option<usize>,
}

/// An instruction that has completed.
pub(super) struct Executed<'a> {
    pub step: &'a Executing,
    /// Where control landed, if this ended a transfer between frames.
    pub landing: Option<Event>,
    /// What a system call or a library routine has written.
    pub stored: &'a [Range<Addr>],
}

impl Executing {
    #[inline]
    pub fn new(insn: Instruction, flusher: Option<usize>, view: &View<'_>) -> Executing {
        let (cpu, truth) = (view.cpu, view.truth);
        let memory = MemoryUse::of(insn, cpu);
        let depth = truth.depth();
        let waiting = depth.checked_sub(2).map(|index| truth.frame(index, cpu).pc);
        Executing {
            insn,
            mark: Mark { pc: cpu.pc, step: view.steps, depth, caller: waiting },
            sp: cpu.sp(),
            written: destination(insn),
            memory,
            caller: truth.caller(),
            level: truth.level(),
            interruptions: truth.interruptions(),
            jump: truth.jump_under_way(),
            flusher,
        }
    }

    /// The registers that it writes in the window in which it begins.
    #[inline]
    pub fn written_here(&self) -> impl Iterator<Item = Reg> + use<> {
        let first = self.written.filter(|_| !self.changes_window());
        let is_pair = matches!(self.insn.op(), Op::Ldd | Op::Ldda);
        let second = first.filter(|_| is_pair).map(|reg| Reg::new(reg.number() as u8 | 1));
        first.into_iter().chain(second)
    }

    #[inline]
    pub fn changes_window(&self) -> bool {
        matches!(self.insn.op(), Op::Save | Op::Restore | Op::Return | Op::Rett)
    }

    /// Whether it takes `reg` as an operand.
    pub fn reads(&self, reg: Reg) -> bool {
        reads(self.insn, reg)
    }

    /// Whether it is a branch, or only computes a value in a register that no frame depends on.
    #[inline]
    pub fn is_quiet(&self) -> bool {
        let has_window = || self.caller.is_none_or(|caller| caller.level != self.level);
        self.memory.is_none()
            && match self.written.map(Reg::number) {
                _ if matches!(self.insn.op(), Op::Jmpl | Op::Save | Op::Restore) => false,
                Some(0..14) => true,
                Some(16..30) => has_window(),
                Some(_) => false,
                None => self.insn.op().is_branch(),
            }
    }

    /// Whether it does more than compute a value in a register.
    pub fn relies_on_sp(&self) -> bool {
        self.memory.is_some()
            || self.changes_window()
            || self.written.is_none()
            || matches!(self.insn.op(), Op::Call | Op::Jmpl)
    }

    #[inline]
    pub fn is_trap(&self) -> bool {
        matches!(self.insn.op(), Op::Ticc | Op::Tcc)
    }

    pub fn is_probe(&self) -> bool {
        self.memory.is_some_and(|used| is_probe(self.insn, used.stores))
    }

    /// Whether it loads a value only to throw it away.
    pub fn discards_load(&self) -> bool {
        self.memory.is_some_and(|used| !used.stores) && self.is_probe()
    }

    /// Whether it moves the sp along the stack, as against loading a new one.
    #[inline]
    pub fn moves_sp_along(&self) -> bool {
        self.written == Some(Reg::SP)
            && matches!(self.insn.op(), Op::Save | Op::Add | Op::Sub | Op::And | Op::Andn)
            && self.reads(Reg::SP)
    }
}

/// Whether an access may only be testing that the stack is there, and keeps nothing in it.
#[inline]
pub(super) fn is_probe(insn: Instruction, stores: bool) -> bool {
    insn.rd() == Reg::G0
        && match insn.op() {
            Op::St | Op::Stx => true,
            Op::Ldd | Op::Ldda => false,
            _ => !stores && destination(insn).is_some(),
        }
}

impl Executed<'_> {
    /// What is blamed for `stored`, and its name in a sentence: the trap, or the call of a routine.
    pub fn storer(&self, view: &View<'_>) -> (Mark, String) {
        let mark = self.step.mark;
        match (view.course.filter(|course| course.is_routine(mark.pc)), mark.caller) {
            (Some(_), Some(pc)) => {
                let depth = mark.depth - 1;
                let caller = depth.checked_sub(2).map(|index| view.truth.frame(index, view.cpu).pc);
                (
                    Mark { pc, depth, caller, ..mark },
                    format!("This call of {}", view.function(mark.pc)),
                )
            }
            _ => (mark, "This system call".to_owned()),
        }
    }
}

/// Tells when the sp has come to another stack, or may have.
#[derive(Clone, Default)]
pub(super) struct StackChange {
    /// The interruptions under way at the last instruction, unless that one changed stacks.
    interruptions: Option<usize>,
}

impl StackChange {
    /// Whether the last instruction made a change.
    #[inline]
    pub fn is_due(&self) -> bool {
        self.interruptions.is_none()
    }

    /// Whether there has been none since the instruction before the last began.
    #[inline]
    pub fn is_at_rest(&self, interruptions: usize) -> bool {
        self.interruptions == Some(interruptions)
    }

    /// Whether this is the first instruction since a change.
    #[inline]
    pub fn precedes(&mut self, step: &Executing) -> bool {
        self.interruptions.replace(step.interruptions) != Some(step.interruptions)
    }

    #[inline]
    pub fn follow(&mut self, executed: &Executed<'_>, view: &View<'_>) {
        let step = executed.step;
        let loads_sp = step.written == Some(Reg::SP) && !step.moves_sp_along();
        let is_elsewhere = matches!(executed.landing, Some(Event::Switch { .. }))
            || matches!(step.insn.op(), Op::Wrpsr)
            || step.changes_window() && view.truth.has_left_frame();
        if loads_sp || is_elsewhere {
            self.interruptions = None;
        }
    }
}
