//! What the code says of a frame at one instruction: its window, its arguments and what is set.

use std::ops::Range;

use sparcwalk_dumps::{FrameValues, Unknown, VariablePlace};
use sparcwalk_isa::{Abi, Addr, BiasedSp, Op, REGISTER_WORDS, Reg, RegisterGroup};

use super::{
    DebugInfo,
    contents::{Contents, Window, bits},
    effects::{self, Registers},
    flow::{IN_CALL, PendingSlot},
    function::Function,
};

/// A function at one instruction.
pub(super) struct ProgramPoint<'a> {
    pub info: &'a DebugInfo,
    pub function: &'a Function,
    pub frame: &'a dyn FrameValues,
    pub pc: u64,
    pub abi: Abi,
    pub contents: Contents,
    pub overwritten: Registers,
    pub slot: Option<PendingSlot>,
}

impl<'a> ProgramPoint<'a> {
    /// `None` where no path is known to lead.
    pub fn new(
        info: &'a DebugInfo,
        function: &'a Function,
        frame: &'a dyn FrameValues,
        pc: u64,
    ) -> Option<ProgramPoint<'a>> {
        let flow = function.flow.as_ref()?;
        let (contents, abi) = (flow.at(pc)?, Abi::of(info.arch));
        let overwritten = match function.is_optimised {
            // LLVM names registers that hold nothing, if the code has no use for the value.
            true if function.is_llvm_optimised => flow.dead(pc),
            true => flow.overwritten(pc, &contents),
            false => 0,
        };
        let is_running =
            pc.is_multiple_of(4) || info.pc_reader_at(pc.wrapping_sub(IN_CALL)).is_some();
        let ahead = || PendingSlot::ahead_of(pc.next_multiple_of(4), function.entry, info);
        let slot = (function.is_optimised && is_running).then(ahead).flatten();
        Some(ProgramPoint { info, function, frame, pc, abi, contents, overwritten, slot })
    }

    /// The register that DWARF means. Compilers name those of the function's own window to its
    /// end, so in the delay slot of a `return` an in has become an out, and the rest are gone.
    pub fn register(&self, named: Reg) -> Option<Reg> {
        let has_returned = || {
            self.info.instruction(self.pc.wrapping_sub(4)).is_some_and(|it| it.op() == Op::Return)
        };
        match (self.contents.window, named.group()) {
            (_, RegisterGroup::Global) | (Window::Own, _) => Some(named),
            (Window::Restored, RegisterGroup::In) => {
                has_returned().then(|| Reg::out(named.index()))
            }
            (Window::Restored, _) => None,
            (Window::Callers, RegisterGroup::Out) => Some(named),
            // `-mflat` code uses these with no window, once it has written them.
            (Window::Callers, _) => {
                Some(named).filter(|_| self.contents.written & effects::integer(named) != 0)
            }
        }
    }

    /// Where some bytes of a word of the arguments are, if still as they were on entry.
    pub fn argument_word(&self, index: u64, skip: u64, size: u64) -> Option<VariablePlace> {
        let memory = &self.contents.memory;
        let in_frame = |offset: i64| {
            let address = self.frame.caller_sp()?.offset(offset).plus(skip);
            (!self.is_released(address)).then_some(VariablePlace::Memory(address))
        };
        if index >= REGISTER_WORDS {
            let start = (self.abi.argument_offset(index) + skip) as i64;
            let is_intact = !memory.stored.overlaps(&bits(&(start..start + size as i64)));
            return in_frame(start - skip as i64).filter(|_| is_intact);
        }
        let usual = [Reg::input(index as u8), Reg::out(index as u8)];
        let holds = |reg: &Reg| self.contents.argument_in(*reg) == Some(index as u8);
        match usual.into_iter().chain(Reg::all()).find(holds) {
            Some(reg) if skip + size == self.abi.word() => Some(VariablePlace::Register(reg)),
            Some(reg) => Some(VariablePlace::Within(reg, skip as u8)),
            None => in_frame(*memory.arguments.iter().find(|it| u64::from(*it.1) == index)?.0),
        }
    }

    pub fn is_released(&self, address: Addr) -> bool {
        self.frame.register(Reg::SP).is_some_and(|sp| address < BiasedSp(sp).address(self.abi))
    }

    /// The offsets of some memory, if it lies near enough to be in the frame.
    pub fn offsets(&self, address: Addr, size: u64) -> Option<Range<i64>> {
        let start = i64::from(i32::try_from(address.since(self.frame.caller_sp()?)).ok()?);
        (1..1 << 32).contains(&size).then(|| start..start + size as i64)
    }

    /// The bits of the frame there that may not be set, or why none can be trusted.
    pub fn unset_bits(&self, address: Addr, size: u64) -> Result<Vec<(u64, u64)>, Unknown> {
        let Some(bytes) = self.offsets(address, size) else { return Ok(Vec::new()) };
        let (memory, all) = (&self.contents.memory, bits(&bytes));
        let is_exposed = memory.exposed.range(bytes.clone()).next().is_some();
        if !is_exposed && !memory.set.overlaps(&all) {
            let is_possible =
                memory.stored.overlaps(&all) || memory.escaped.range(bytes).next().is_some();
            return Err(if is_possible { Unknown::PerhapsNotSet } else { Unknown::NotSet });
        }
        if self.is_released(address) {
            return Err(Unknown::Dead);
        }
        let gaps = memory.set.gaps(&all).filter(|_| !is_exposed);
        Ok(gaps.map(|gap| ((gap.start - all.start) as u64, (gap.end - all.start) as u64)).collect())
    }

    /// Whether some code has no call or branch.
    pub fn is_straight(&self, code: Range<u64>) -> bool {
        code.step_by(4)
            .all(|at| self.info.instruction(at).is_some_and(|it| !effects::is_transfer(it)))
    }
}
