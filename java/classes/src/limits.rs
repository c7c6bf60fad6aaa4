//! The sizes past which input is refused. docs/java.md lists them.

use std::ops::RangeInclusive;

pub const MIB: usize = 1 << 20;
/// From Java 6, the first with stack maps, to Java 17.
pub const VERSIONS: RangeInclusive<u16> = 50..=61;
/// Of a class file or a manifest, once inflated.
pub const FILE_BYTES: usize = 8 * MIB;
/// Of a jar, and of all that is inflated from it.
pub const JAR_BYTES: usize = 256 * MIB;
/// Of the entries of a jar.
pub const JAR_ENTRIES: usize = 250_000;
/// Of all the jars and classes of a class path, with the names and strings of each class.
pub const PATH_BYTES: usize = 512 * MIB;
/// Of a class's names and strings, each counted as often as it is mentioned.
pub const TEXT_BYTES: usize = 128 * MIB;
/// Of a class's own name, which the name of each of its hidden classes repeats.
pub const NAME_BYTES: usize = 1024;
/// How far above a class its supertypes may go.
pub const SUPERTYPE_DEPTH: usize = 256;
/// Of a method's locals and expression stack together.
pub const FRAME_SLOTS: usize = 8192;
/// Of the verifier on one class. A step is about one slot compared or one byte kept.
pub const VERIFIER_STEPS: usize = 50_000_000;

/// Of the verifier on all the classes of a class path.
pub const PATH_STEPS: usize = 250_000_000;
