//! What the guest learns of its machine, which is all fixed.

use sparcwalk_simulator::MEMORY_LIMIT;

use crate::{
    call::{Call, CallResult, Errno, pack},
    time::Clock,
};

/// `sched_getaffinity`: there is one processor.
pub(crate) fn processors(call: &mut Call) -> CallResult {
    let word = call.word();
    if call.argument(1) < word as u64 {
        return Err(Errno::Invalid);
    }
    call.write_fields(call.pointer(2), word, &[1]).map(|_| word as u64)
}

pub(crate) fn uname(call: &mut Call) -> CallResult {
    let machine = if call.hardware.cpu.arch.has_v9_cpu() { "sparc64" } else { "sparc" };
    let fields = ["Linux", "sparcwalk", "6.1.0", "#1", machine, "(none)"];
    call.write(call.pointer(0), fields.map(|text| format!("{text:\0<65}")).concat().as_bytes())
}

/// `sysinfo`, from which `qsort` learns how much memory it may borrow.
pub(crate) fn memory_summary(call: &mut Call) -> CallResult {
    const UNIT: u64 = 1024;
    let (word, units) = (call.word(), MEMORY_LIMIT / UNIT);
    let one_process = 1 << (8 * word - 16);
    let uptime = call.now.on(Clock::Elapsed).as_secs();
    let mut bytes = pack(word, &[uptime, 0, 0, 0, units, units, 0, 0, 0, 0, one_process, 0, 0]);
    bytes.extend(pack(4, &[UNIT]));
    call.write(call.pointer(0), &bytes)
}
