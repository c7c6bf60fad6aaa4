//! The interpreter's frames.

use sparcwalk_isa::{Abi, Addr, Reg};

use super::{Edit, Runtime, TypedValue};
use crate::{
    Frame, FrameKind, Home, Rule,
    code_map::{Kind, Method},
};

pub(super) const LESP: Reg = Reg::local(0);
pub(super) const LBCP: Reg = Reg::local(1);
pub(super) const LMETHOD: Reg = Reg::local(2);
pub(super) const LLOCALS: Reg = Reg::local(3);
pub(super) const LMONITORS: Reg = Reg::local(4);
pub(super) const LLAST_SP: Reg = Reg::local(5);
pub(super) const LCPOOL_CACHE: Reg = Reg::local(6);
pub(super) const LTHREAD_CACHE: Reg = Reg::local(7);
pub(super) const I5_SAVED_SP: Reg = Reg::input(5);

/// The words just below the fp, and the three that matter among them.
pub(super) const VM_WORDS: i64 = 6;
const D_SCRATCH: i64 = -2;
const L_SCRATCH: i64 = -4;
const OOP_TEMP: i64 = -6;

/// A finished interpreted frame, by its registers.
#[derive(Clone, Copy, Debug)]
pub struct InterpretedFrame<'a> {
    /// Its method, if `Lmethod` names one.
    pub method: Option<&'a Method>,
    /// Its true fp. This is also the sender's sp, which cannot be set apart from it.
    pub fp: Addr,
    /// `Lesp`: the first free slot of the expression stack.
    pub esp: Addr,
    /// `Lbcp`.
    pub bcp: Addr,
    /// `Llocals`: the address of local 0, in the caller's frame.
    pub locals: Addr,
    /// `Lmonitors`: the youngest monitor, just above the expression stack.
    pub monitors: Addr,
    /// `LcpoolCache`.
    pub cache: Addr,
    window: Home,
    abi: Abi,
}

impl InterpretedFrame<'_> {
    /// The index of its bytecode, if `Lbcp` lies in the method.
    pub fn bci(&self) -> Option<u32> {
        self.method?.bci_of(self.bcp)
    }

    /// Where the value of a local starts: for two slots, at the lower one.
    pub fn local_at(&self, index: usize, kind: Kind) -> Addr {
        self.abi.words(self.locals, 1 - (index + kind.slots()) as i64)
    }

    /// A slot of the expression stack, counted from its top.
    pub fn tos_at(&self, from_top: usize) -> Addr {
        self.abi.words(self.esp, 1 + from_top as i64)
    }

    /// A slot of the expression stack, counted from its bottom.
    pub fn stack_at(&self, from_bottom: usize) -> Addr {
        self.abi.words(self.monitors, -1 - from_bottom as i64)
    }

    fn count(&self, from: Addr, to: Addr, words_each: i64) -> Option<usize> {
        let (bytes, each) = (to.since(from), words_each * self.abi.word() as i64);
        u16::try_from(bytes / each).ok().filter(|_| bytes % each == 0).map(usize::from)
    }

    /// How many slots are on the expression stack, if the registers make sense.
    pub fn stack_depth(&self) -> Option<usize> {
        self.count(self.tos_at(0), self.monitors, 1)
    }

    /// How many monitors it has, if the registers make sense.
    pub fn monitor_count(&self) -> Option<usize> {
        self.count(self.monitors, self.abi.words(self.fp, -VM_WORDS), 2)
    }

    /// The word that holds a monitor's object, oldest first. Its displaced header lies below it.
    pub fn monitor_object_at(&self, index: usize) -> Addr {
        self.abi.words(self.fp, -VM_WORDS - 2 * index as i64 - 1)
    }

    /// The word that keeps a native method's reference result.
    pub fn oop_temp(&self) -> Addr {
        self.abi.words(self.fp, OOP_TEMP)
    }

    /// Whether `fp` is that of this frame, as the unpacker recorded it.
    pub fn equals_unpacked_fp(&self, fp: Addr) -> bool {
        self.fp == fp
    }
}

impl Runtime<'_> {
    /// `None` unless the frame is interpreted and finished.
    pub fn interpreted(&self, frame: &Frame) -> Option<InterpretedFrame<'_>> {
        frame.managed.filter(|managed| managed.complete && frame.kind == FrameKind::Interpreted)?;
        self.as_interpreted(frame.window)
    }

    pub(super) fn as_interpreted(&self, window: Home) -> Option<InterpretedFrame<'_>> {
        let get = |reg| self.register(window, reg);
        Some(InterpretedFrame {
            method: self.map.method_at(get(LMETHOD)?),
            fp: self.stack_pointer(window, Reg::FP)?,
            esp: get(LESP)?,
            bcp: get(LBCP)?,
            locals: get(LLOCALS)?,
            monitors: get(LMONITORS)?,
            cache: get(LCPOOL_CACHE)?,
            window,
            abi: self.abi,
        })
    }

    /// The result of a method that is about to return; `None` if it is void.
    pub fn interpreter_frame_result(
        &self,
        frame: &InterpretedFrame<'_>,
    ) -> Result<Option<TypedValue>, Rule> {
        let method = frame.method.ok_or(Rule::InterpretedMethod)?;
        let Some(kind) = method.result else { return Ok(None) };
        let address = match kind {
            _ if !method.is_native() => frame.tos_at(0),
            Kind::Object => frame.oop_temp(),
            Kind::Float | Kind::Double => self.abi.words(frame.fp, D_SCRATCH),
            Kind::Long => self.abi.words(frame.fp, L_SCRATCH),
            // The whole register was stored, so the int is at the end of the word.
            _ => self.abi.words(frame.fp, L_SCRATCH).plus(self.abi.word() - 4),
        };
        let value = self.value_at(kind, address).ok_or(Rule::InterpretedStack)?;
        self.require(
            Rule::ReferenceOutsideHeap,
            kind != Kind::Object || self.map.admits_reference(Addr(value.bits)),
        )?;
        Ok(Some(value))
    }

    /// The constant pool cache that a method has now.
    pub(super) fn cache_of(&self, method: &Method) -> Option<Addr> {
        self.pointer_at(method.cache_slot.as_ref()?.get()).ok()
    }

    /// After a collection, reloads a frame's `LcpoolCache`, which may have moved.
    pub fn gc_epilog(&self, frame: &Frame) -> Option<Edit> {
        let frame = self.interpreted(frame)?;
        let cache = self.cache_of(frame.method?)?;
        Some(self.write_word(frame.window.locate(LCPOOL_CACHE, frame.abi), cache.0))
    }
}
