//! Names a function that has no symbol, by what a relink leaves alone.

use sparcwalk_isa::{Addr, NOP};
use sparcwalk_session::Run;
use sparcwalk_walker::Target;

/// The name of code that lies in no function, as a sweep gives it.
const UNKNOWN: &str = "unknown code";
const MOST_INSTRUCTIONS: u64 = 64;
const FNV_OFFSET_BASIS: u32 = 0x811c_9dc5;
const FNV_PRIME: u32 = 0x0100_0193;

/// `unnamed:` and the FNV-1a hash of the first instructions of the function at `pc`.
///
/// Baselines store this, so it cannot change within a format.
pub(super) fn unnamed(run: &Run<'_>, pc: Addr) -> String {
    let Some(function) = run.symbols().function_at(pc) else { return UNKNOWN.to_owned() };
    let thread = run.machine.thread();
    let addresses = (0..MOST_INSTRUCTIONS).map(|index| function.start.plus(4 * index));
    let words = addresses.take_while(|at| *at < function.end).map_while(|at| thread.read_u32(at));
    // The padding after a function depends on where it lies.
    let kept = words.map(without_address).filter(|word| ![0, NOP].contains(word));
    let hash = (kept.flat_map(u32::to_be_bytes))
        .fold(FNV_OFFSET_BASIS, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(FNV_PRIME));
    format!("unnamed:{hash:08x}")
}

/// Clears the field that a linker may fill: `disp30`, `imm22`, `disp22` or `simm13`.
fn without_address(word: u32) -> u32 {
    let (op, has_immediate) = (word >> 30, word & 1 << 13 != 0);
    let bits = match op {
        0 => 22,
        1 => 30,
        _ if has_immediate => 13,
        _ => 0,
    };
    word >> bits << bits
}
