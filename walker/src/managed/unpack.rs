//! Lays out the interpreter frames that replace a compiled one.

use sparcwalk_isa::{Addr, BiasedSp, Reg};

use super::{
    Edit, Runtime,
    interpreted::{
        I5_SAVED_SP, LBCP, LCPOOL_CACHE, LESP, LLAST_SP, LLOCALS, LMETHOD, LMONITORS,
        LTHREAD_CACHE, VM_WORDS,
    },
};
use crate::{
    Frame, FrameKind, Home, Location, RegisterMap, Rule,
    code_map::{FrameState, Kind, Method, ResumeMode, ResumePoints, StateValue},
};

/// The interpreter frames for one compiled frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unpacked {
    /// One for each scope, oldest first.
    pub frames: Vec<UnpackedFrame>,
    /// What builds them, once the compiled frame is the youngest. Results in the outs and the
    /// floating-point registers are left alone.
    pub edits: Vec<Edit>,
}

/// The place of one new interpreter frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnpackedFrame {
    /// The name of its method.
    pub method: String,
    /// Its bytecode index.
    pub bci: u32,
    /// How it goes on.
    pub mode: ResumeMode,
    /// Where in the interpreter it goes on.
    pub pc: Addr,
    /// Its true fp.
    pub fp: Addr,
    /// Its true sp, lowered for its callee's locals.
    pub sp: Addr,
    /// Its true sp as the callee will give it back.
    pub unextended_sp: Addr,
    /// `Llocals`.
    pub locals: Addr,
    /// `Lmonitors`.
    pub monitors: Addr,
    /// `Lesp`.
    pub esp: Addr,
    /// What its locals, stack and monitors hold, in the order to store them.
    pub values: Vec<SlotValue>,
}

/// A value in a new interpreter frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotValue {
    /// Where it starts.
    pub address: Addr,
    /// How many bytes it has.
    pub size: u64,
    /// Its bits.
    pub bits: u64,
}

fn even(words: i64) -> i64 {
    words + words % 2
}

fn extra_locals(method: &Method) -> i64 {
    even(i64::from(method.max_locals) - i64::from(method.parameters))
}

impl Runtime<'_> {
    /// Turns `frame`, which `caller` called, into one interpreter frame for each of its scopes.
    pub fn unpack(
        &self,
        frame: &Frame,
        registers: &RegisterMap,
        caller: &Frame,
    ) -> Result<Unpacked, Rule> {
        let innermost = self.frame_state(frame).ok_or(Rule::DeoptNoFrameState)?;
        let points = self.map.blobs().find_map(|blob| blob.resume_points.as_ref());
        self.require(Rule::UnpackNoInterpreter, points.is_some())?;
        let Some(points) = points else {
            return Ok(Unpacked { frames: Vec::new(), edits: Vec::new() });
        };
        let mut scopes: Vec<(&FrameState, &Method)> = innermost
            .chain()
            .map(|state| Some((state, self.map.method(&state.method)?)))
            .collect::<Option<_>>()
            .ok_or(Rule::InterpretedMethod)?;
        scopes.reverse();
        self.require(Rule::UnpackPlaceholderBci, scopes.iter().all(|(state, _)| state.bci >= 0))?;

        let mut frames = self.lay_out(&scopes, caller, points)?;
        for ((state, _), new) in scopes.iter().zip(&mut frames) {
            new.values = self.values(state, new, frame, registers)?;
        }
        let (oldest, youngest) = (&frames[0], &frames[frames.len() - 1]);
        self.require(Rule::UnpackNoRoom, self.bounds.holds_save_area(youngest.sp))?;

        let mut edits = vec![Edit::FlushWindows];
        let abi = self.abi;
        let inherited = |from: &Frame, reg| {
            self.register(from.window, reg).map(|value| value.0).ok_or(Rule::UnpackValueLost)
        };
        for reg in Reg::windowed() {
            let slot = Home::Spilled(oldest.fp).locate(reg, abi);
            edits.push(self.write_word(slot, inherited(caller, reg)?));
        }
        let (mut link, mut caller_sp) = (inherited(frame, Reg::I7)?, caller.unextended_sp);
        for ((_, method), new) in scopes.iter().zip(&frames) {
            edits.extend(new.values.iter().map(|SlotValue { address, size, bits }| Edit::Write {
                location: Location::Memory(*address),
                size: *size,
                value: *bits,
            }));
            let biased = |sp: Addr| BiasedSp::of(sp, abi).0;
            let window = if new == youngest { frame.window } else { Home::Spilled(new.sp) };
            let bytecodes = method.bytecodes.as_ref().map_or(Addr(0), |start| start.get());
            let values = [
                (LESP, new.esp.0),
                (LBCP, bytecodes.plus(new.bci.into()).0),
                (LMETHOD, method.address.get().0),
                (LLOCALS, new.locals.0),
                (LMONITORS, new.monitors.0),
                (LLAST_SP, biased(new.unextended_sp)),
                (LCPOOL_CACHE, self.cache_of(method).unwrap_or_default().0),
                (LTHREAD_CACHE, inherited(frame, LTHREAD_CACHE)?),
                (I5_SAVED_SP, biased(caller_sp)),
                (Reg::FP, biased(new.fp)),
                (Reg::I7, link),
            ];
            let value_of = |reg: Reg| {
                values.iter().find(|(named, _)| *named == reg).map_or(0, |(_, value)| *value)
            };
            edits.extend(
                Reg::windowed().map(|reg| self.write_word(window.locate(reg, abi), value_of(reg))),
            );
            (link, caller_sp) = (new.pc.offset(-8).0, new.unextended_sp);
        }
        edits.push(self.write_word(Location::Cpu(Reg::SP), BiasedSp::of(youngest.sp, abi).0));
        edits.push(Edit::Jump(youngest.pc));
        Ok(Unpacked { frames, edits })
    }

    /// The oldest new frame's fp, which is the caller's lowered sp, and its `Llocals`.
    fn room_in_caller(&self, caller: &Frame, method: &Method) -> Result<(Addr, Addr), Rule> {
        let (locals, abi_words) = (i64::from(method.max_locals), self.abi_words());
        Ok(match caller.kind {
            FrameKind::Interpreted => {
                let esp = self.register(caller.window, LESP).ok_or(Rule::UnpackValueLost)?;
                let fp = self.abi.words(caller.sp, -extra_locals(method));
                (fp, self.abi.words(esp, method.parameters.into()))
            }
            FrameKind::Entry => {
                let fp = self.abi.words(caller.sp, -extra_locals(method));
                (fp, self.abi.words(fp, abi_words + locals - 1))
            }
            // Compiled code passed its arguments in registers, so all the locals need room.
            _ => {
                let fp = self.abi.words(caller.sp, -even(locals));
                (fp, self.abi.words(fp, 16 + locals - 1))
            }
        })
    }

    fn abi_words(&self) -> i64 {
        (self.abi.fixed_area_size() / self.abi.word()) as i64
    }

    fn lay_out(
        &self,
        scopes: &[(&FrameState, &Method)],
        caller: &Frame,
        points: &ResumePoints,
    ) -> Result<Vec<UnpackedFrame>, Rule> {
        let (mut fp, mut locals) = self.room_in_caller(caller, scopes[0].1)?;
        let mut frames = Vec::new();
        for (index, (state, method)) in scopes.iter().enumerate() {
            let callee = scopes.get(index + 1).map(|(_, callee)| *callee);
            let (locks, arguments) =
                (i64::from(state.num_locks), callee.map_or(0, |callee| callee.parameters.into()));
            let size = even(i64::from(method.max_stack) + VM_WORDS + self.abi_words()) + 2 * locks;
            let unextended_sp = self.abi.words(fp, -size);
            let monitors = self.abi.words(fp, -VM_WORDS - 2 * locks);
            // The callee's first locals are the arguments, pushed again.
            let esp = self.abi.words(monitors, -1 - i64::from(state.num_stack) - arguments);
            let mode = state.resume_mode();
            let pc = match mode {
                _ if callee.is_some() => &points.return_point,
                ResumeMode::Continue => &points.continue_after_call,
                ResumeMode::Throw => &points.throw,
                ResumeMode::Reexecute => &points.reexecute,
            };
            let sp = self.abi.words(unextended_sp, -callee.map_or(0, extra_locals));
            let (method, bci, pc) = (method.name.clone(), state.bci.max(0) as u32, pc.get());
            frames.push(UnpackedFrame {
                method,
                bci,
                mode,
                pc,
                fp,
                sp,
                unextended_sp,
                locals,
                monitors,
                esp,
                values: Vec::new(),
            });
            (fp, locals) = (sp, self.abi.words(esp, arguments));
        }
        Ok(frames)
    }

    /// A scope's locals, stack and monitors. Dead locals and the words below the fp are zero.
    fn values(
        &self,
        state: &FrameState,
        new: &UnpackedFrame,
        frame: &Frame,
        registers: &RegisterMap,
    ) -> Result<Vec<SlotValue>, Rule> {
        let word = |base: Addr, words: i64, bits| SlotValue {
            address: self.abi.words(base, words),
            size: self.abi.word(),
            bits,
        };
        let max_locals =
            self.map.method(&state.method).map_or(0, |method| method.max_locals.into());
        let mut values: Vec<SlotValue> = (0..max_locals)
            .map(|n| word(new.locals, -n, 0))
            .chain((1..=VM_WORDS).map(|n| word(new.fp, -n, 0)))
            .collect();

        let bits = |value: &StateValue| {
            let fetched = self.fetch(frame, registers, value);
            self.require(Rule::UnpackValueLost, fetched.is_some())?;
            Ok(fetched.map_or(0, |fetched| fetched.value.bits))
        };
        for (first_slot, section) in
            [(new.locals, state.locals()), (self.abi.words(new.monitors, -1), state.stack())]
        {
            for (index, value) in (0..).zip(section).filter(|(_, it)| it.kind != Kind::Illegal) {
                let slot = word(first_slot, 1 - index - value.kind.slots() as i64, bits(value)?);
                values.push(SlotValue { size: value.kind.size(self.abi.word()), ..slot });
            }
        }
        for (index, lock) in (0..).zip(state.locks()) {
            let header = lock
                .header
                .map(|at| bits(&StateValue { at: Some(at), constant: None, ..lock.clone() }));
            values.push(word(new.fp, -VM_WORDS - 2 * index - 2, header.unwrap_or(Ok(0))?));
            values.push(word(new.fp, -VM_WORDS - 2 * index - 1, bits(lock)?));
        }
        Ok(values)
    }
}
