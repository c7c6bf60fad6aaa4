//! From a frame to the one that it returns to.

use sparcwalk_isa::{Addr, BiasedSp, Reg};

use super::{End, Frame, FrameKind, FramePc, Position, Sender, Walk, blob::Callee};
use crate::{
    Location, Rule, Target, Violation,
    analysis::{Facts, Recipe, ReturnAddress, Site},
};

#[derive(Clone, Copy)]
pub(super) struct Return {
    callee_pc: Addr,
    managed_callee: Option<Callee>,
    recipe: Recipe,
    sp: Addr,
    unextended_sp: Addr,
    returns_struct: bool,
}

impl Return {
    pub fn leaf(callee_pc: Addr, sp: Addr) -> Return {
        Return { recipe: Recipe::LEAF, ..Return::plain(callee_pc, sp) }
    }

    #[inline]
    pub fn plain(callee_pc: Addr, sp: Addr) -> Return {
        Return {
            callee_pc,
            managed_callee: None,
            recipe: Recipe::WINDOWED,
            sp,
            unextended_sp: sp,
            returns_struct: false,
        }
    }
}

impl<T: Target> Walk<'_, T> {
    /// A stack pointer in a register of the first of the frame's windows.
    #[inline(always)]
    fn sp_in(&self, reg: Reg, frame: &Frame, windows: u8) -> Result<Addr, End> {
        let pc = frame.pc.address();
        if windows <= 1 {
            return if reg == Reg::SP { Ok(frame.sp) } else { self.read_sp(reg, pc) };
        }
        let (mut sp, last) = (self.read_sp(Reg::FP, pc)?, self.depth + usize::from(windows) - 1);
        for depth in self.depth + 1..last {
            sp = self.read_sp_at(self.older_location(depth, sp, Reg::FP))?;
        }
        self.read_sp_at(self.older_location(last, sp, reg))
    }

    #[inline]
    pub(super) fn unextended_caller_sp(&self, frame: &Frame, recipe: &Recipe) -> Result<Addr, End> {
        let (reg, offset) = recipe.caller_sp;
        Ok(self.bounds.abi.address(self.sp_in(reg, frame, recipe.windows)?.offset(offset.into()).0))
    }

    #[inline]
    pub(super) fn check_return_site(
        &self,
        site: Addr,
        facts: Option<&Facts>,
    ) -> Result<(), Violation> {
        self.bounds.require(Rule::PcOutsideCode, site, facts.is_some())?;
        self.bounds.require(Rule::LinkNotACall, site, facts.is_none_or(|it| it.is_return_site))
    }

    #[inline]
    pub(super) fn caller_as_sender(
        &self,
        frame: &mut Frame,
        recipe: &Recipe,
        facts: &Facts,
    ) -> Result<Sender, End> {
        let (bounds, windowed) = (&self.bounds, recipe.windows > 0);
        frame.shares_window = !windowed;
        if !windowed && frame.kind == FrameKind::Native {
            frame.kind = FrameKind::Leaf;
        }
        let unextended_sp = self.unextended_caller_sp(frame, recipe)?;
        let sp = match recipe.extends_caller {
            true => self.sp_in(if windowed { Reg::FP } else { Reg::SP }, frame, recipe.windows)?,
            false => unextended_sp,
        };
        bounds.check_caller_sp(frame.sp, sp, windowed)?;
        let as_coded =
            recipe.fixed_size.is_none_or(|size| sp.since(frame.unextended_sp) == i64::from(size));
        bounds.require(Rule::FpChain, sp, as_coded)?;
        (frame.caller_sp, frame.size) = (Some(sp), bounds.size(frame.sp, sp));
        let roomy = !windowed || frame.size.is_none_or(|size| size >= bounds.abi.save_area_size());
        frame.flaw = frame.flaw.or(bounds.require(Rule::FrameTooSmall, frame.sp, roomy).err());
        if unextended_sp != sp {
            let sound = bounds.lies_from(sp, unextended_sp)
                && unextended_sp.is_aligned(bounds.abi.stack_alignment());
            bounds.require(Rule::UnextendedSp, unextended_sp, sound)?;
        }
        if facts.is_plain
            && !self.has_run_handler
            && !self.registers.has_explicit_locations()
            && let Some((_, site)) = self.links(frame.window)
        {
            return Ok(Sender::Plain { callee_pc: frame.pc.address(), site, sp });
        }
        Ok(Sender::Return(Return {
            callee_pc: frame.pc.address(),
            managed_callee: Callee::of(frame),
            recipe: *recipe,
            sp,
            unextended_sp,
            returns_struct: facts.returns_struct,
        }))
    }

    #[inline]
    pub(super) fn caller(&mut self, unwind: &Return) -> Result<Frame, End> {
        let Return { callee_pc: pc, ref recipe, sp, unextended_sp, .. } = *unwind;
        let abi = self.bounds.abi;
        for _ in 1..recipe.windows {
            self.shift_window(pc)?;
        }
        let slot = |offset: i32| {
            abi.address(BiasedSp::of(unextended_sp, abi).0.wrapping_add_signed(offset.into()))
        };
        let (link, offset) = match recipe.link.ok_or(End::LinkLost(pc))? {
            // One register cannot hold the return addresses of two frames.
            // Needed for a callee that overwrites its caller's copy. Test:
            // `a_register_gives_one_return_address_only`.
            ReturnAddress::Register(reg, _) if self.spent_links >> reg.number() & 1 != 0 => {
                return Err(End::LinkLost(pc));
            }
            ReturnAddress::Register(reg, offset) => {
                self.spent_links |= 1 << reg.number();
                (self.locate(reg, pc)?, offset)
            }
            ReturnAddress::Slot(offset) => (Location::Memory(slot(offset)), 0),
        };
        let mut site = abi.address(self.read(link)?.wrapping_add_signed(-i64::from(offset)));
        let mut caller = self.facts(Site::Call(site));
        // With `-mstd-struct-return`, the callee has stepped its return address over the size word.
        // Needed for GCC's `-mstd-struct-return`. Test:
        // `code_of_unusual_builds_is_walked_at_every_instruction`.
        if caller.is_some_and(|facts| facts.planted)
            && !unwind.returns_struct
            && let Some(call) = self
                .facts(Site::Call(site.offset(-4)))
                .filter(|it| it.struct_size.is_some_and(|size| size != 0))
        {
            (site, caller) = (site.offset(-4), Some(call));
        }
        self.check_return_site(site, caller.as_ref())?;

        match unwind.managed_callee {
            Some(callee) => self.leave_managed(callee, recipe.windows > 0)?,
            None => {
                self.registers.leave_frame(false);
                if recipe.windows > 0 {
                    self.shift_window(pc)?;
                }
            }
        }
        if !recipe.stored.is_empty() {
            for (reg, offset) in recipe.stored.iter() {
                self.spent_links &= !(1 << reg.number());
                self.registers.set_location(reg, slot(offset));
            }
        }
        // A zero word after a call is usually padding, not the size of a struct.
        // Needed for glibc's calls that never return. Test:
        // `every_thread_of_a_core_is_as_it_ran_and_as_elfutils_unwinds_it`.
        let size_word = caller.and_then(|caller| caller.struct_size);
        let past_struct = size_word.is_some_and(|size| size != 0 || unwind.returns_struct);
        let pc = FramePc::Call { site, resume: site.plus(if past_struct { 12 } else { 8 }) };
        self.visit(Position { pc, sp, unextended_sp, link: Some(link) }, caller.as_ref())
    }
}
