//! The outermost frame of a stack: how to tell it, and how large it is.

use sparcwalk_isa::{Addr, Reg};

use super::{Frame, FramePc, Walk};
use crate::{
    Target,
    analysis::{Ancestry, Facts, Recipe, ReturnAddress, Site, Unwind},
};

impl<T: Target> Walk<'_, T> {
    #[inline]
    pub(super) fn is_outermost(&mut self, frame: &Frame, facts: &Facts) -> bool {
        let recipe =
            if let Some(Unwind::Return(recipe)) = &facts.unwind { Some(recipe) } else { None };
        match facts.ancestry {
            Ancestry::Called => false,
            Ancestry::PerhapsOutermost => {
                self.value(link_register(recipe).unwrap_or(Reg::FP), frame) == Some(Addr(0))
            }
            Ancestry::PerhapsThreadStart { above } => {
                self.bounds.stack.origin == Some(frame.sp.offset(above.into()))
            }
            Ancestry::PerhapsFirst { start, follows_entry } => {
                self.is_first(frame, recipe, start, follows_entry)
            }
            // Needed for a core without its program. Test:
            // `every_thread_of_a_core_is_as_it_ran_and_as_elfutils_unwinds_it`.
            Ancestry::Unread { .. } => {
                recipe.is_some_and(|it| it.windows > 0)
                    && self.value(Reg::FP, frame) == Some(Addr(0))
            }
            Ancestry::Outermost => true,
        }
    }

    pub(super) fn describe_root(&self, frame: &mut Frame, facts: &Facts) {
        let (is_entry_code, is_first) = match facts.ancestry {
            Ancestry::Outermost | Ancestry::PerhapsOutermost => (true, false),
            Ancestry::PerhapsFirst { follows_entry, .. } => (follows_entry, true),
            _ => (false, false),
        };
        let save_area = self.bounds.abi.save_area_size();
        match &facts.unwind {
            Some(Unwind::Return(recipe)) if is_entry_code || is_first && recipe.windows > 0 => {
                // Entry code owns the save area that it was started with.
                let inherited = if recipe.windows == 0 { save_area } else { 0 };
                frame.caller_sp = self.unextended_caller_sp(frame, recipe).ok();
                frame.size =
                    frame.caller_sp.and_then(|top| self.bounds.size(frame.sp, top.plus(inherited)));
            }
            None if is_entry_code && !facts.planted => {}
            // Whoever made the stack left a save area at its top.
            // Needed for the first frame of a task. Test: `scenarios/kernel/switch.json`.
            _ => frame.size = Some(save_area),
        }
        // Entry code may have no stack yet, or be halfway through setting its sp.
        // Needed for reset code. Test: `entry_code_is_judged_and_measured_by_itself`.
        frame.flaw = frame.flaw.filter(|_| matches!(frame.pc, FramePc::Call { .. }));
    }

    fn value(&self, reg: Reg, frame: &Frame) -> Option<Addr> {
        self.read_address(self.locate(reg, frame.pc.address()).ok()?).ok()
    }

    /// Whether the function at `start` was given its stack, and not called on it.
    fn is_first(
        &mut self,
        frame: &Frame,
        recipe: Option<&Recipe>,
        start: Addr,
        follows_entry: bool,
    ) -> bool {
        let windows = recipe.map_or(0, |recipe| recipe.windows);
        // The ABI marks the deepest window with a null `%fp`.
        // Needed for the tasks of kernels and fiber libraries. Test:
        // `scenarios/kernel/switch.json`.
        // What the entry code jumps to needs no such mark.
        // Needed for RTEMS's `hard_reset`. Test: `reset_code_that_the_entry_jumps_to_is_the_root`.
        let ends_chain = follows_entry
            || match windows {
                0 => self.value(Reg::FP, frame) == Some(Addr(0)),
                1 => self.value_in_caller(Reg::FP, frame) == Some(Addr(0)),
                _ => false,
            };
        match link_register(recipe).and_then(|reg| self.value(reg, frame)) {
            // A return led into it.
            // Needed for a switch that returns into a new task. Test:
            // `a_task_that_ends_its_own_chain_has_a_root`.
            Some(link) if link == start.offset(-8) => {
                // No call made that return address.
                // Needed for a switch that leaves `%fp` to chance. Test:
                // `a_task_that_a_return_leads_into_is_a_root`.
                ends_chain || self.facts(Site::Call(link)).is_none_or(|facts| facts.planted)
            }
            // NuttX clears the link, and leaves the window beyond it to chance.
            Some(link) => {
                link == Addr(0) && (ends_chain || !self.has_window_beyond(frame, windows))
            }
            None if recipe.is_some_and(|recipe| recipe.link.is_some()) => false,
            // Needed for a task that overwrites its link. Test:
            // `a_task_that_ends_its_own_chain_has_a_root`.
            // With no window, a stack of its own will do as well.
            // Needed for a fiber that begins with no `save`. Test:
            // `a_task_that_calls_with_no_window_is_a_root`.
            None => {
                ends_chain
                    || recipe.is_some()
                        && windows == 0
                        && !self.bounds.stack.range.contains(&frame.sp)
            }
        }
    }

    /// Whether the window that its caller would have was itself entered by a call.
    // Needed for NuttX's tasks. Test: `a_task_with_a_null_link_has_a_root`.
    fn has_window_beyond(&mut self, frame: &Frame, windows: u8) -> bool {
        let link = match windows {
            0 => self.value(Reg::I7, frame),
            _ => self.value_in_caller(Reg::I7, frame),
        };
        // Needed for a return address that was cleared by mistake. Test:
        // `a_null_link_above_a_real_caller_is_no_root`.
        link.and_then(|link| self.facts(Site::Call(link))).is_some_and(|facts| !facts.planted)
    }

    fn value_in_caller(&self, reg: Reg, frame: &Frame) -> Option<Addr> {
        let sp = self.read_sp(Reg::FP, frame.pc.address()).ok()?;
        self.read_address(self.older_location(self.depth + 1, sp, reg)).ok()
    }
}

fn link_register(recipe: Option<&Recipe>) -> Option<Reg> {
    match recipe?.link? {
        ReturnAddress::Register(reg, _) => Some(reg),
        ReturnAddress::Slot(_) => None,
    }
}
