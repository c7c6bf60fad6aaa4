//! Memory as GDB sees it: as if every live window had been flushed to its save area.
//!
//! GDB finds a caller's registers only there. A kernel flushes the windows for it, but that would
//! change the spills and fills that follow, and hide the faults that depend on them.

use sparcwalk_isa::{Abi, Addr, BiasedSp, Reg};
use sparcwalk_simulator::{AnyRegister, Machine, ThreadView};
use sparcwalk_walker::{Target, WindowId};

use super::edit::Edit;

/// A window that is in the register file.
pub(super) struct LiveWindow<'a> {
    pub thread: ThreadView<'a>,
    pub id: WindowId,
    pub sp: Addr,
}

/// A thread's live windows, youngest first.
pub(super) fn live_windows(thread: ThreadView<'_>) -> impl Iterator<Item = LiveWindow<'_>> {
    (0..).map_while(move |depth| {
        let id = thread.live_window(depth)?;
        thread.knows(AnyRegister::Integer(id, Reg::SP)).then_some(())?;
        let sp = BiasedSp(thread.window_register(id, Reg::SP)).address(Abi::of(thread.arch()));
        Some(LiveWindow { thread, id, sp })
    })
}

/// A byte of a span that stands for a byte of a register.
struct Alias<'a> {
    index: usize,
    thread: ThreadView<'a>,
    register: AnyRegister,
    shift: u64,
}

/// Where two windows claim a byte, the older comes last: a trap window's `%sp` is left over.
fn aliases(machine: &Machine, start: Addr, length: usize) -> Vec<Alias<'_>> {
    let abi = Abi::of(machine.thread().arch());
    let (word, size) = (abi.word(), abi.save_area_size());
    let mut aliases = Vec::new();
    for LiveWindow { thread, id, sp } in machine.threads().into_iter().flat_map(live_windows) {
        let is_near = (-(length as i64)..size as i64).contains(&start.since(sp));
        if is_near && sp != Addr(0) && sp.is_aligned(word) {
            aliases.extend((0..size).filter_map(|offset| {
                let index = usize::try_from(sp.plus(offset).since(start)).ok()?;
                let register = AnyRegister::Integer(id, Reg::new(16 + (offset / word) as u8));
                let shift = 8 * (word - 1 - offset % word);
                (index < length).then_some(Alias { index, thread, register, shift })
            }));
        }
    }
    aliases
}

/// Fills all of `bytes`; `false` if it cannot.
pub(super) fn read(machine: &Machine, start: Addr, bytes: &mut [u8]) -> bool {
    let (is_read, aliases) =
        (machine.thread().read(start, bytes), aliases(machine, start, bytes.len()));
    // A crash may have a live window and not its save area, or the other way round.
    let is_known = aliases.iter().all(|alias| alias.thread.knows(alias.register));
    let is_covered = is_read || machine.thread().gaps().is_some() && aliases.len() == bytes.len();
    for Alias { index, thread, register, shift } in aliases {
        bytes[index] = (thread.any_register(register) >> shift) as u8;
    }
    is_known && is_covered
}

/// The edits that make [`read`] give `bytes`, or `None` if the span is not all there.
pub(super) fn write(machine: &Machine, start: Addr, bytes: &[u8]) -> Option<Vec<Edit>> {
    let (mut old, aliases) = (vec![0; bytes.len()], aliases(machine, start, bytes.len()));
    machine.thread().read(start, &mut old).then(|| {
        let (mut new, mut edits) = (bytes.to_vec(), Vec::new());
        let together = |a: &Alias, b: &Alias| a.register == b.register && a.index + 1 == b.index;
        for parts in aliases.chunk_by(together) {
            let Alias { thread, register, .. } = parts[0];
            let mut value = thread.any_register(register);
            for &Alias { index, shift, .. } in parts {
                value = value & !(0xff << shift) | u64::from(bytes[index]) << shift;
                new[index] = old[index];
            }
            if value != thread.any_register(register) {
                edits.push(Edit::Register { thread: thread.id(), register, value });
            }
        }
        edits.extend((new != old).then_some(Edit::Memory(start, new)));
        edits
    })
}
