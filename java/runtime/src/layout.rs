//! Where things lie in guest memory. Generated code and the runtime's services agree on this.
//!
//! All but the heap and the stacks lies below 2 GiB, so a class, a method or a piece of code is
//! named by 32 bits. In a 64-bit guest, objects and frames lie above 4 GiB, so truncation shows.

use std::ops::Range;

use sparcwalk_isa::{Abi, Addr};

pub const BOOT: Addr = Addr(0x0001_0000);
pub const CODE: Range<Addr> = Addr(0x0100_0000)..Addr(0x0400_0000);
pub const BYTECODES: Range<Addr> = Addr(0x0400_0000)..Addr(0x0500_0000);
/// Classes, methods, constant pool caches, statics, handles and threads.
pub const METADATA: Range<Addr> = Addr(0x0800_0000)..Addr(0x0c00_0000);
/// A counter of 32 bits for each byte of [`BYTECODES`], at four times its address.
pub const PROFILE: Range<Addr> = Addr(BYTECODES.start.0 * 4)..Addr(BYTECODES.end.0 * 4);
/// The card marks, the deck marks and the allot markers.
pub const HEAP_TABLES: Range<Addr> = Addr(0x1400_0000)..Addr(0x1580_0000);
/// Values on their way between an interpreted frame and a compiled one. No thread is switched
/// while it is in use, so all share it.
pub const TRANSFER: Range<Addr> = Addr(0x1600_0000)..Addr(0x1610_0000);

/// The bytes that hold any one value outside an interpreted frame. An int fills the first four.
pub const CELL: i64 = 8;

/// The words between an interpreted frame's fp and its monitors.
pub const VM_WORDS: i64 = 6;

pub const fn heap_start(abi: Abi) -> Addr {
    match abi {
        Abi::Bits32 => Addr(0x2000_0000),
        Abi::Bits64 => Addr(0x1_2000_0000),
    }
}

/// The stacks of threads lie in here, the first at the top.
pub const fn stacks(abi: Abi) -> Range<Addr> {
    match abi {
        Abi::Bits32 => Addr(0x7000_0000)..Addr(0xf000_0000),
        Abi::Bits64 => Addr(0x7fe_0000_0000)..Addr(0x7ff_0000_0000),
    }
}

/// Where the outgoing arguments of a frame end if it has `words` of them, and its own cells begin.
pub const fn first_cell(abi: Abi, words: usize) -> i64 {
    (abi.fixed_area_size() + words as u64 * abi.word()).next_multiple_of(CELL as u64) as i64
}

/// The cells at the start of [`METADATA`].
pub mod global {
    use super::{Addr, METADATA};

    /// Where the next object goes, and then how far generated code may allocate.
    pub const NURSERY_TOP: Addr = METADATA.start;
    pub const NURSERY_END: Addr = NURSERY_TOP.plus(8);
    /// The class of each primitive array, by the operand of `newarray`.
    pub const ARRAY_CLASSES: Addr = NURSERY_TOP.plus(16);
    pub const END: Addr = ARRAY_CLASSES.plus(4 * 12);
}

/// The write barrier's tables: how many bytes a mark stands for, and its bits.
pub mod card {
    pub const CARD_BITS: u32 = 8;
    pub const DECK_BITS: u32 = 18;

    pub const POINTS_TO_NURSERY: u8 = 0x80;
    pub const POINTS_TO_AGING: u8 = 0x40;
    pub const MARKED: u8 = POINTS_TO_NURSERY | POINTS_TO_AGING;
}

/// An object's header.
pub mod object {
    /// 16 bits: the lock id of the thread that has locked it, or 0.
    pub const OWNER: i64 = 0;
    /// 16 bits: its identity hash, or 0 until that is asked for.
    pub const HASH: i64 = 2;
    pub const CLASS: i64 = 4;
    pub const FIELDS: i64 = 8;
    pub const LENGTH: i64 = 8;
    pub const ELEMENTS: i64 = 16;
    pub const ALIGNMENT: u64 = 8;
}

/// A class, in fields of 32 bits.
pub mod class {
    pub const ID: i64 = 0;
    /// A list of itself and all that it can be cast to, ended by 0.
    pub const SUPERTYPES: i64 = 4;
    /// Pairs of a selector and a method, ended by 0.
    pub const ITABLE: i64 = 8;
    /// The bytes in an instance, or the shift that scales an array's index.
    pub const SIZE: i64 = 12;
    /// The class of an array's elements.
    pub const COMPONENT: i64 = 16;
    /// [`INITIALIZED`], or the thread that is initializing it, or 0.
    pub const STATE: i64 = 20;
    /// The cell that holds its `java.lang.Class`.
    pub const MIRROR: i64 = 24;
    pub const VTABLE: i64 = 32;

    pub const INITIALIZED: i64 = 1;
}

/// A method, in fields of 32 bits.
pub mod method {
    /// A whole word: its constant pool cache.
    pub const CACHE: i64 = 0;
    pub const ID: i64 = 8;
    /// Where an interpreted caller goes, and where a compiled one does.
    pub const FROM_INTERPRETED: i64 = 12;
    pub const FROM_COMPILED: i64 = 16;
    pub const BYTECODES: i64 = 20;
    pub const ARGUMENT_BYTES: i64 = 24;
    /// How far its other locals lower the caller's sp.
    pub const EXTRA_LOCAL_BYTES: i64 = 28;
    /// The size of its interpreted frame, negated for `save`.
    pub const FRAME_BYTES: i64 = 32;
    /// What it locks: 0 for nothing, [`LOCKS_RECEIVER`], or the cell that holds its class's mirror.
    pub const LOCKS: i64 = 36;
    /// How many more calls and loop turns make it hot.
    pub const COUNTDOWN: i64 = 40;
    pub const SIZE: u64 = 48;

    pub const LOCKS_RECEIVER: i64 = 1;
}

/// An entry of a constant pool cache, in fields of 32 bits. Each bytecode tests the field that
/// it needs, which is 0 until the entry has been resolved for that bytecode.
pub mod entry {
    /// The class that is named, or that holds the member.
    pub const CLASS: i64 = 0;
    /// An instance field's offset, or the array class of the class that is named.
    pub const OFFSET: i64 = 4;
    pub const ARRAY_CLASS: i64 = 4;
    /// The cell of a static field or a constant.
    pub const CELL: i64 = 8;
    /// A field's or a result's [`super::type_code`].
    pub const TYPE: i64 = 12;
    pub const METHOD: i64 = 16;
    pub const STATIC_METHOD: i64 = 20;
    /// 0 if the method is the one to call, an offset in the receiver's class, or a negated selector.
    pub const DISPATCH: i64 = 24;
    pub const ARGUMENT_BYTES: i64 = 28;
    pub const SHIFT: i64 = 5;
}

/// A thread. Its anchor comes first, as the code map lays that out.
pub mod thread {
    /// An sp at or below this is too deep. The highest value asks the thread to stop at a safepoint.
    pub const STACK_LIMIT: i64 = 24;
    /// The exception on its way up, which a caller looks for after each call.
    pub const PENDING: i64 = 32;
    /// 16 bits, for an object's `OWNER`.
    pub const LOCK_ID: i64 = 40;
    pub const DEOPT_REQUEST: i64 = 44;
    /// A cell through which values move between integer and floating-point registers.
    pub const SCRATCH: i64 = 48;
    /// `%o0` and `%o1` as they came back to a deoptimized frame, a cell each, and then `%f0`.
    pub const RESULTS: i64 = 56;
    pub const FLOAT_RESULT: i64 = 72;
    /// The next word of [`super::TRANSFER`] to unpack.
    pub const UNPACK_CURSOR: i64 = 80;
    /// The sp that the caller of a deoptimized frame had when it called.
    pub const CALLER_SP: i64 = 88;
    /// Its `java.lang.Thread`.
    pub const OBJECT: i64 = 96;
    pub const SIZE: u64 = 104;
}

/// One interpreter frame to unpack, in cells. Pairs of cells follow it: an address, and 32 bits
/// to store there.
pub mod unpack {
    /// How far it lowers its caller's sp.
    pub const EXTRA_LOCAL_BYTES: i64 = 0;
    /// Negated, for `save`.
    pub const FRAME_BYTES: i64 = 8;
    /// `%l0` to `%l4`.
    pub const REGISTERS: i64 = 16;
    /// Where it goes on, or 0 if it waits for the next frame.
    pub const RESUME: i64 = 56;
    pub const STORE_COUNT: i64 = 64;
    pub const STORES: i64 = 72;
}

/// How a constant pool cache names a type. 0 is void.
pub const fn type_code(stored: sparcwalk_classes::Type) -> i64 {
    stored as i64 + 1
}

/// The software traps by which generated code reaches Rust.
pub mod trap {
    /// From `vm_service`, at a safepoint.
    pub const SERVICE: u8 = 0x30;
    /// From anywhere, for arithmetic that the processor lacks. `%g1` says which.
    pub const ARITHMETIC: u8 = 0x31;
    /// Where control never comes.
    pub const UNREACHABLE: u8 = 0x01;
}
