//! Exports a machine's state to compiled code, runs it, and imports the state again.
//!
//! The windows are laid out in the true stack's own array, each at its level. So `save` and
//! `restore` only move a pointer, and a window that is left is already where the truth wants it.
#![allow(unsafe_code)]

use std::ptr;

use sparcwalk_isa::Addr;
use sparcwalk_walker::WindowId;

use super::context::{Context, EXACT_FPOP, FRAME, Frames, NO_FPOP, StoredCodes, WINDOW, Windows};
use super::exit::{ARRIVED, Exit, FAULTED, Resume};
use super::space::{ORIGIN, RUNNING};
use super::x86::{R15, RAX, RBP, RCX};
use super::{Jit, tables::Tables};
use crate::cpu::{Cpu, RegisterFile};
use crate::truth::{TrueStack, Waiting, WindowRecord};
use crate::{TRUE_DEPTH_LIMIT, WindowCount, fpu::Rounding, hardware::Hardware};

/// How many windows `spare_windows` has room for on each side of the register file.
const SPARE: usize = 64;
/// A region takes as long to compile as this many calls of the host's kernel.
const EFFORT_OF_COMPILING: u64 = 16;
const MXCSR_ALL_MASKED: u32 = 0x1f80;

/// Where the register file was put, by index in an array whose first item is padding.
#[derive(Clone, Copy)]
struct Placement {
    current: usize,
    oldest: usize,
    /// How many windows are there.
    count: usize,
}

/// The end of the record with this index.
fn window_at(start: usize, index: usize) -> usize {
    start + (index + 1) * WINDOW as usize
}

impl Jit {
    #[target_feature(enable = "avx2")]
    pub(super) fn enter(&mut self, hardware: &mut Hardware, code: usize, last_step: u64) -> Resume {
        let Some(routines) = &self.cache.routines else { return Resume::At(hardware.cpu.pc) };
        let trampoline = routines.enter;
        RUNNING.set([self.cache.code.start(), self.cache.code.end(), routines.fault]);
        let budget = (last_step - hardware.stats.instructions).min(i64::MAX as u64);
        let placement = self.export_state(hardware);
        let context = &mut *self.cache.context;
        context.take_state(&hardware.cpu);
        context.host_registers[R15.0 as usize] = budget;
        context.hardware = ptr::from_mut(hardware).expose_provenance();
        context.tables = ptr::from_ref(&self.cache.tables).expose_provenance();
        // SAFETY: the trampoline has this signature, and `code` is live in the cache. Compiled code
        // touches only the context, its space, the pages in its TLB, and the arrays that
        // `export_state` has bounded.
        let mut number = unsafe {
            type Trampoline = extern "sysv64" fn(*mut Context, usize) -> i32;
            std::mem::transmute::<usize, Trampoline>(trampoline)(context, code)
        };
        RUNNING.set([0; 3]);
        self.import_state(hardware, placement);
        let (context, tables) = (&mut *self.cache.context, &self.cache.tables);
        let mut missed = None;
        if number == FAULTED {
            let [place, address] = [RAX, RCX].map(|it| context.host_registers[it.0 as usize]);
            let index = tables.accesses.partition_point(|(start, _)| *start as u64 <= place);
            number = tables.accesses[index - 1].1 as i32;
            missed =
                Some(Addr(address.wrapping_sub((ptr::from_ref(context).addr() + ORIGIN) as u64)));
        }
        let arrived = Exit::arrived(Addr(context.target));
        let exit = if number == ARRIVED { &arrived } else { &tables.exits[number as usize] };
        let left = context.host_registers[R15.0 as usize].wrapping_add(exit.credit as u64);
        hardware.stats.instructions += budget - left;
        self.executed += budget - left;
        exit.finish(&tables.unsaved, context, hardware);
        context.give_state(tables, &mut hardware.cpu);
        if self.planner.is_some() {
            let late_use = tables.late_uses.get(exit.late_use as usize).copied();
            late_use.unwrap_or_default().add_to(&mut context.probing.marks.used);
        }
        let resume = exit.resume;
        if let Some((access, pc)) = exit.access
            && missed.and_then(|address| hardware.memory.admit(access, address)).is_none()
        {
            hardware.memory.direct.effort += EFFORT_OF_COMPILING;
            self.cache.tables.indirect.insert(pc);
            self.cache.forget_code(&(pc.0..pc.0 + 4));
        }
        resume
    }

    #[target_feature(enable = "avx2")]
    fn export_state(&mut self, hardware: &mut Hardware) -> Placement {
        let quiet = hardware.quiet_sps();
        let Hardware { cpu, thread, stats, .. } = hardware;
        let (context, file) = (&mut *self.cache.context, &mut cpu.registers);
        let (count, restorable) = (usize::from(file.count()), usize::from(file.restorable()));
        let abi = self.cache.shape.abi();
        context.globals = *file.globals_mut();
        context.no_frame = Waiting { level: isize::MAX, ..Waiting::default() };
        context.frames = Frames {
            top: ptr::from_ref(&context.no_frame).expose_provenance(),
            bottom: usize::MAX,
            ..Frames::default()
        };

        let (mut array, mut current, mut first) = (None, SPARE + count, 0);
        let mut may_move = true;
        if let Some(truth) = &mut thread.truth {
            let spilled = usize::try_from(truth.chain.level - restorable as isize).ok();
            context.frames.store_floor = (spilled
                .and_then(|index| truth.chain.windows.0.get(index)))
            .map_or(u64::MAX, |window| window.sp(abi).0);
            may_move = truth.is_plain(stats.max_depth);
            if may_move {
                context.frames.point_into(truth, stats.max_depth);
                current = truth.chain.level as usize + 1;
                first = current.min(truth.chain.first_level() as usize + 1);
                let (windows, wanted) = (&mut truth.chain.windows.0, current + count + 8);
                if windows.len() < wanted {
                    windows.resize(wanted + (current / 8).min(256), WindowRecord::default());
                }
                array = Some(windows);
            }
        }
        let is_truth = array.is_some();
        let array = array.unwrap_or_else(|| {
            let length = 2 * (SPARE + usize::from(WindowCount::MAX));
            self.spare_windows.resize(length, WindowRecord::default());
            &mut self.spare_windows
        });

        let older = if may_move { restorable.min(count - 2).min(current - 1) } else { 0 };
        let newer = if may_move { usize::from(file.savable()).min(count - 2 - older) } else { 0 };
        let placement =
            Placement { current, oldest: current - older, count: if may_move { count } else { 2 } };
        let mut window = file.older(file.current(), older as u8);
        for (index, record) in
            array.iter_mut().enumerate().skip(placement.oldest).take(placement.count)
        {
            let live = file.contents_mut(window);
            if is_truth && index < current {
                let pairs = record.registers.iter().zip(&*live);
                record.is_displaced = pairs.fold(0, |unlike, (a, b)| unlike | a ^ b) != 0;
                if !record.is_displaced {
                    window = file.younger(window);
                    continue;
                }
                self.displaced.push((index, *record));
            }
            record.registers.copy_from_slice(live);
            window = file.younger(window);
        }

        let start = array.as_mut_ptr().expose_provenance();
        let spills_here = may_move && !cpu.supervisor.is_guest && older == restorable;
        let room = array.len().min(TRUE_DEPTH_LIMIT / 2 + SPARE);
        context.windows = Windows {
            quiet_sp: quiet.start.0.wrapping_sub(abi.bias()),
            quiet_span: quiet.end.0.saturating_sub(quiet.start.0),
            oldest: window_at(start, placement.oldest),
            newest: window_at(start, current + newer),
            spill_limit: if spills_here { window_at(start, room - count) } else { 0 },
            fill_limit: if spills_here { window_at(start, 1) } else { usize::MAX },
            spills: 0,
            fills: 0,
            first: window_at(start, first),
            start,
        };
        context.host_registers[RBP.0 as usize] = window_at(start, current) as u64;
        placement
    }

    #[target_feature(enable = "avx2")]
    fn import_state(&mut self, hardware: &mut Hardware, exported: Placement) {
        let Hardware { cpu, thread, stats, .. } = hardware;
        let (context, file) = (&*self.cache.context, &mut cpu.registers);
        let index = |window: usize| (window - context.windows.start) / WINDOW as usize - 1;
        let current = index(context.host_registers[RBP.0 as usize] as usize);
        let placement = Placement { current, oldest: index(context.windows.oldest), ..exported };
        *file.globals_mut() = context.globals;
        stats.spills += context.windows.spills;
        stats.fills += context.windows.fills;

        let mut array = &mut self.spare_windows;
        if let Some(truth) = thread.truth.as_mut().filter(|_| context.frames.is_plain) {
            let waiting = &mut truth.chain.waiting.0;
            let frames = (context.frames.top - waiting.as_ptr().addr()) / FRAME as usize + 1;
            // SAFETY: compiled code kept `top` within the capacity, and wrote each frame it pushed.
            unsafe { waiting.set_len(frames) };
            truth.popped_to = context.frames.has_popped.then(|| waiting[frames - 1].level);
            truth.chain.level = context.frames.level;
            truth.chain.last_return = Addr(context.frames.last_return);
            array = &mut truth.chain.windows.0;
        }
        let restorable = usize::from(file.restorable());
        let mut window = moved(file, placement.oldest as isize - exported.current as isize);
        for record in &array[placement.oldest..][..placement.count] {
            file.contents_mut(window).copy_from_slice(&record.registers);
            window = file.younger(window);
        }
        file.switch_to(moved(file, current as isize - exported.current as isize));
        if !cpu.supervisor.is_guest {
            let gained =
                (current - placement.oldest).wrapping_sub(exported.current - exported.oldest);
            file.set_restorable(restorable.wrapping_add(gained) as u8);
        }
        for (index, record) in self.displaced.drain(..) {
            if array[index].is_displaced {
                array[index] = record;
            }
        }
    }
}

/// The window that this many saves, less restores, lead to.
fn moved(file: &RegisterFile, saves: isize) -> WindowId {
    let (restores, count) = (-saves as i32, i32::from(file.count()));
    // Most runs end near where they began, and need no division.
    let depth = match restores.abs() < count {
        true => restores + if restores < 0 { count } else { 0 },
        false => restores.rem_euclid(count),
    };
    file.older(file.current(), depth as u8)
}

impl Frames {
    fn point_into(&mut self, truth: &mut TrueStack, max_depth: u64) {
        let start = truth.chain.waiting.0.as_mut_ptr().expose_provenance();
        let frame = |index: usize| start + index * FRAME as usize;
        // A call that sets a record for depth exits, and is counted there.
        let deepest =
            truth.chain.waiting.0.capacity().min(max_depth as usize).clamp(1, TRUE_DEPTH_LIMIT);
        *self = Frames {
            level: truth.chain.level,
            top: frame(truth.depth() - 1),
            limit: frame(deepest - 1),
            bottom: frame(truth.kept_frames()),
            last_return: truth.chain.last_return.0,
            store_floor: self.store_floor,
            lone_top: if truth.has_other_stacks() { 0 } else { start },
            start,
            is_plain: true,
            has_popped: truth.popped_to.is_some(),
            jumps_are_plain: false,
        };
    }
}

impl Context {
    /// Takes what is not in the windows or the globals.
    #[inline]
    pub fn take_state(&mut self, cpu: &Cpu) {
        (self.y, self.asi, self.fprs) = (cpu.y, cpu.asi, cpu.fprs);
        self.codes = StoredCodes::literal(cpu.ccr);
        self.fpu.clone_from(&cpu.fpu);
        self.float_is_off = !cpu.supervisor.fpu_enabled;
        self.float_may_trap = self.float_is_off || cpu.fpu.may_trap();
        let rounding = match cpu.fpu.rounding() {
            Rounding::Nearest => 0,
            Rounding::Down => 1,
            Rounding::Up => 2,
            Rounding::TowardZero => 3,
        };
        (self.mxcsr, self.last_fpop) = (MXCSR_ALL_MASKED | rounding << 13, NO_FPOP);
    }

    /// The reverse of [`Context::take_state`].
    #[inline]
    pub fn give_state(&mut self, tables: &Tables, cpu: &mut Cpu) {
        (cpu.y, cpu.asi, cpu.fprs, cpu.ccr) = (self.y, self.asi, self.fprs, self.codes.ccr());
        self.settle_fsr(tables);
        cpu.fpu.clone_from(&self.fpu);
    }

    /// Records what the host's FPops have raised.
    #[inline]
    pub fn settle_fsr(&mut self, tables: &Tables) {
        match std::mem::replace(&mut self.last_fpop, NO_FPOP) {
            NO_FPOP => {}
            EXACT_FPOP => self.fpu.record_host_run(None, self.mxcsr),
            number => {
                let last = (tables.instructions[number as usize - 1], self.fpop_operands);
                self.fpu.record_host_run(Some(last), self.mxcsr);
            }
        }
    }
}
