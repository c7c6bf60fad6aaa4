//! Runs compiled code under a [`Probe`], and passes its questions on.
#![allow(unsafe_code)]

use std::{ptr, slice};

use sparcwalk_isa::Addr;

use super::context::{Context, FRAME, Probing, WINDOW};
use super::region::{Planner, Role};
use super::{Jit, exit::Resume, helpers::find_code};
use crate::{
    Breakpoints, Event, Glimpse, Handover, Marks, Probe, WatchedPages, hardware::Hardware,
};

/// Which method of a probe is asked.
pub(super) const ACCESS: usize = 0;
pub(super) const INSTRUCTION: usize = 1;
pub(super) const LANDING: usize = 2;

impl Jit {
    /// As [`crate::Machine::run_probed`].
    pub fn run_probed<P: Probe>(
        &mut self,
        hardware: &mut Hardware,
        last_step: u64,
        breakpoints: &Breakpoints,
        probe: &mut P,
        pages: &mut WatchedPages,
    ) -> Option<(Handover, Marks)> {
        let code = self.code_to_probe(hardware, breakpoints, P::plan)?;
        let methods = [ask::<P, ACCESS>, ask::<P, INSTRUCTION>, ask::<P, LANDING>];
        let last_step = last_step.min(i64::MAX as u64);
        self.cache.context.quiet.reset(hardware.cpu.sp());
        self.cache.context.probing = Probing {
            marks: probe.start(pages),
            page_table: pages.address(),
            methods: methods.map(|method| method as usize),
            probe: ptr::from_mut(probe).expose_provenance(),
            pages: ptr::from_mut(pages).expose_provenance(),
            last_step,
        };
        // SAFETY: there is a JIT only where `is_supported` has found AVX2.
        let handover = match unsafe { self.enter(hardware, code, last_step) } {
            Resume::Landing(delayed) => Handover::Landing(delayed.site.plus(4)),
            Resume::Slot(delayed) if delayed.kind.is_none() => Handover::InBranch,
            Resume::Arrived(_) => Handover::Arrived,
            _ => Handover::Declined,
        };
        Some((handover, self.cache.context.probing.marks))
    }

    fn code_to_probe(
        &mut self,
        hardware: &mut Hardware,
        breakpoints: &Breakpoints,
        planner: Planner,
    ) -> Option<usize> {
        self.planner = Some(planner);
        self.follow_breakpoints(breakpoints);
        let code = self.code_at_pc(hardware, true)?;
        // A glimpse is of the true stack as compiled code keeps it.
        let is_plain = hardware.thread.truth.as_ref()?.is_plain(hardware.stats.max_depth);
        (is_plain && hardware.sp_watch.is_none()).then_some(code)
    }
}

/// Gets `rax`, `rcx`, the number of a question, `rbp` and `r15`.
extern "sysv64" fn ask<P: Probe, const METHOD: usize>(
    context: &mut Context,
    first: u64,
    second: u64,
    number: u32,
    window_end: usize,
    budget: u64,
) -> bool {
    let (hardware, question) = (context.hardware(), &context.tables().questions[number as usize]);
    let returns_to_compiled = METHOD == INSTRUCTION && question.role == Role::Return && {
        let target = hardware.cpu.address(first.wrapping_add(second));
        context.jump_entry(target)[0] == target.0 || find_code(context, target.0, 0) != 0
    };
    let Context { probing, frames, windows, quiet, .. } = context;
    let older = window_end.saturating_sub(windows.first) / WINDOW as usize;
    // SAFETY: `run_probed` has lent a `P` and the pages, and the true stack is lent too. So `top` is
    // a waiting frame, and the array of windows reaches from `first` to past the current one, with
    // padding before them.
    let (probe, mut now) = unsafe {
        let record = |end: usize| end - WINDOW as usize;
        let now = Glimpse {
            marks: &mut probing.marks,
            pages: &mut *ptr::with_exposed_provenance_mut(probing.pages),
            quiet,
            memory: &hardware.memory,
            step: probing.last_step - budget.wrapping_add(question.credit as u64),
            level: frames.level,
            depth: (frames.top - frames.start) / FRAME as usize + 1,
            returns_to_compiled,
            caller: &*ptr::with_exposed_provenance(frames.top),
            second_caller: &*ptr::with_exposed_provenance(
                frames.start.max(frames.top - FRAME as usize),
            ),
            near: &*ptr::with_exposed_provenance(record(record(window_end))),
            older: slice::from_raw_parts(
                ptr::with_exposed_provenance(record(windows.first)),
                older,
            ),
        };
        (&mut *ptr::with_exposed_provenance_mut::<P>(probing.probe), now)
    };
    let (site, target) = (question.site.pc, Addr(first));
    let is_function = || hardware.thread.truth.as_ref().is_some_and(|it| it.is_function(target));
    let event = match (METHOD, question.role) {
        (ACCESS, _) => return probe.access(&question.site, [first, second], &mut now),
        (INSTRUCTION, _) => return probe.instruction(&question.site, [first, second], &mut now),
        (_, Role::ReadPc) => return probe.thunk(site, target, question.site.insn.rd(), &mut now),
        (_, Role::Call(_)) => Event::Call { site, target },
        (_, Role::Return) => Event::Return { site, target, frames: 1 },
        (_, Role::Jump) if !is_function() => return true,
        _ => Event::TailCall { site, target },
    };
    probe.landing(event, &mut now)
}
