//! Gives compiled code up, and turns its frames into interpreted ones.
//!
//! There is one way for all: a frame's return address is patched to its deopt handler. When its
//! callee returns, the handler asks for the layout of the new frames, and generated code builds them.

use sparcwalk_isa::{Addr, BiasedSp};
use sparcwalk_walker::{
    DeoptState, Frame, FrameKind, Rule,
    managed::{Actor, Edit, Unpacked, UnpackedFrame},
};

use super::blob_of;
use crate::{
    Failure, Jvm, Mistake, Result,
    compiler::Speculation,
    emit::reg,
    layout::{CELL, TRANSFER, thread},
    memory::ReadMemory,
    services::Service,
};

impl Jvm<'_> {
    /// The stub or wrapper that has called the runtime, and the frame that called that.
    pub(super) fn calling_frames(&mut self) -> Result<[Frame; 2]> {
        let thread = self.guest.running();
        let mut frames = self.vm.walker.walk(&thread).filter(|frame| frame.managed.is_some());
        let found = frames.next().zip(frames.next()).map(Into::into);
        found.ok_or_else(|| Failure::NoCaller.into())
    }

    /// No call enters the code again, and each of its frames will deoptimize when it is returned to.
    pub(super) fn invalidate(&mut self, starts: &[Addr]) -> Result {
        for start in starts {
            let entry = self.vm.code.nmethods[start].entry;
            if self.vm.code.is_current(*start) {
                self.vm.code.current.remove(&entry);
                if entry.loop_head.is_none() {
                    self.unlink(&self.vm.classes[entry.method].clone());
                }
            }
            self.mark(*start);
        }
        self.vm.threads.ids().try_for_each(|thread| self.deoptimize_invalid_frames(thread))
    }

    fn mark(&mut self, start: Addr) {
        if self.vm.walker.code_map().blob_at(start).is_some_and(|blob| !blob.marked) {
            let name = self.vm.code.nmethods[&start].name.clone();
            self.edit_code_map(|map, _| map.mark(&name));
        }
    }

    fn deoptimize_invalid_frames(&mut self, thread: u32) -> Result {
        let mut frames: Vec<Frame> = Vec::new();
        self.for_each_frame((thread, usize::MAX), |_, frame, _| {
            frames.push(*frame);
            Ok(())
        })?;
        for (callee, frame) in frames.iter().zip(frames.iter().skip(1)) {
            let code = &self.vm.code;
            if code.nmethods.contains_key(&blob_of(frame)) && !code.is_current(blob_of(frame)) {
                self.deoptimize(thread, frame, callee)?;
            }
        }
        Ok(())
    }

    /// Another thread's frame under a native method is only asked to deoptimize itself.
    fn deoptimize(&mut self, thread: u32, frame: &Frame, callee: &Frame) -> Result {
        if matches!(frame.deopt(), DeoptState::Deoptimized { .. }) {
            return Ok(());
        }
        let target = self.guest.thread(thread);
        let actor =
            if thread == self.guest.running().id() { Actor::Owner } else { Actor::OtherThread };
        let patch = self.vm.walker.runtime(&target).deoptimize(frame, Some(callee), actor);
        for edit in patch.map_err(Failure::Deopt)?.edits {
            if let Edit::Write { location, size, value } = edit {
                self.guest.write_location(thread, location, size, value);
            }
        }
        Ok(())
    }

    /// Gives up the code that counted on a method which a new class overrides.
    pub fn revise_speculations(&mut self) -> Result {
        let seen = std::mem::replace(&mut self.vm.code.classes_seen, self.vm.classes.all().len());
        let new = &self.vm.classes.all()[seen..];
        let is_broken = |speculation: &Speculation| match *speculation {
            Speculation::SoleTarget { named, index, target } => new.iter().any(|class| {
                class.is_concrete()
                    && class.is_subtype_of(named)
                    && class.vtable.get(index as usize) != Some(&target)
            }),
            Speculation::Unreached(..) => false,
        };
        if new.is_empty() {
            return Ok(());
        }
        let code = &self.vm.code;
        let current = code.nmethods.iter().filter(|(start, _)| code.is_current(**start));
        let broken: Vec<Addr> = current
            .filter(|(_, it)| it.speculations.iter().any(is_broken))
            .map(|it| *it.0)
            .collect();
        if broken.is_empty() { Ok(()) } else { self.invalidate(&broken) }
    }

    /// The leaf graph id names the speculation that has failed. With none, the code is sound, but the
    /// bytecode cannot be linked, and the interpreter will say why.
    pub fn uncommon_trap(&mut self) -> Result {
        let [stub, frame] = self.calling_frames()?;
        let (start, map) = (blob_of(&frame), self.vm.walker.code_map());
        let state =
            map.blob_at(start).and_then(|it| it.safepoint(frame.managed_pc())?.state.as_ref());
        let nmethod = self.vm.code.nmethods.get(&start);
        match state.and_then(|state| nmethod?.speculations.get(state.leaf_graph_id? as usize)) {
            Some(speculation) => {
                self.vm.code.refute(*speculation);
                self.invalidate(&[start])
            }
            None => self.deoptimize_caller(&stub, &frame),
        }
    }

    /// Deoptimizes one frame, and leaves its code to other callers.
    pub(super) fn deoptimize_caller(&mut self, stub: &Frame, frame: &Frame) -> Result {
        self.mark(blob_of(frame));
        self.deoptimize(self.thread().id, frame, stub)
    }

    /// What a thread does as it leaves the runtime.
    pub fn before_return(&mut self, service: Option<Service>) -> Result {
        let request = self.thread_cell(thread::DEOPT_REQUEST);
        // Only the native method that was asked may clear the request, not a stub further down.
        if service.is_none() && self.guest.int(request) != 0 {
            self.guest.set_int(request, 0);
            self.deoptimize_invalid_frames(self.guest.running().id())?;
        }
        match service.filter(|it| self.vm.options.stress.deopt && it.is_safepoint()) {
            Some(_) => self.deoptimize_for_stress(),
            None => Ok(()),
        }
    }

    /// Writes the frames that replace the deoptimized caller into the transfer area.
    pub fn unpack(&mut self) -> Result {
        let (thread, abi) = (self.guest.running(), self.guest.abi());
        let runtime = self.vm.walker.runtime(&thread);
        let mut walk = self.vm.walker.walk(&thread);
        let frame = walk.find(|frame| frame.kind == FrameKind::Compiled);
        let registers = walk.registers().clone();
        let (frame, caller) =
            frame.zip(walk.next()).ok_or(Failure::Deopt(Rule::DeoptNotCompiled))?;
        let Unpacked { frames, .. } =
            runtime.unpack(&frame, &registers, &caller).map_err(Failure::Deopt)?;
        // An i2c adapter may have lowered the sp of a caller that is not compiled.
        let remembered = caller.window.locate(reg::LLAST_SP, abi).read(&thread).map(BiasedSp);
        let caller_sp = match remembered.filter(|_| caller.kind != FrameKind::Compiled) {
            Some(sp) => sp.address(abi),
            None => caller.sp,
        };
        let nmethod = self.vm.code.nmethods.get(&blob_of(&frame));
        let is_past_stop = nmethod.is_some_and(|it| it.past_stops.contains(&frame.managed_pc()));
        let (mut cursor, mut sp) = (TRANSFER.start, caller_sp);
        for (index, new) in frames.iter().enumerate() {
            let has_mistake = self.vm.options.mistake == Some(Mistake::SavedSp);
            let own_sp = if has_mistake { new.sp } else { new.unextended_sp };
            let resume = match (index + 1 == frames.len(), is_past_stop) {
                (false, _) => Addr(0),
                (true, false) => new.pc,
                (true, true) => self.vm.stubs.reexecute_past_stop,
            };
            let sizes = [sp.since(new.fp), own_sp.since(new.fp)].map(|bytes| Addr(bytes as u64));
            cursor = self.write_frame(cursor, new, sizes, resume)?;
            sp = own_sp;
        }

        self.guest.set_pointer(self.thread_cell(thread::UNPACK_CURSOR), TRANSFER.start);
        self.guest
            .set_pointer(self.thread_cell(thread::CALLER_SP), Addr(BiasedSp::of(caller_sp, abi).0));
        self.vm.code.deopts += 1;
        Ok(())
    }

    /// One record as [`crate::layout::unpack`] lays it out. Gives its end.
    fn write_frame(
        &mut self,
        at: Addr,
        frame: &UnpackedFrame,
        sizes: [Addr; 2],
        resume: Addr,
    ) -> Result<Addr> {
        let map = self.vm.walker.code_map();
        let method = map.method(&frame.method).ok_or(Failure::Deopt(Rule::InterpretedMethod))?;
        let bcp =
            method.bytecodes.as_ref().map(|it| it.get().plus(frame.bci.into())).unwrap_or_default();
        let registers = [frame.esp, bcp, method.address.get(), frame.locals, frame.monitors];
        let halves = frame.values.iter().flat_map(|value| {
            let half = move |nth: u64| {
                (value.address.plus(4 * nth), value.bits >> (8 * (value.size - 4 * nth - 4)))
            };
            (0..value.size / 4).map(half)
        });
        let stores: Vec<(Addr, u64)> = halves.collect();
        let mut next = at;
        for word in sizes.into_iter().chain(registers).chain([resume, Addr(stores.len() as u64)]) {
            self.guest.set_pointer(next, word);
            next = next.offset(CELL);
        }
        for (address, bits) in stores {
            self.guest.set_pointer(next, address);
            self.guest.set_number(next.offset(CELL), 4, bits);
            next = next.offset(2 * CELL);
        }
        Ok(next)
    }
}
