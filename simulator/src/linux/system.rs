//! Limits and identity, which are all fixed.

use super::call::{CHUNK, Call, CallResult, Errno, pack};
use super::{clock::Clock, files::MAX_DESCRIPTORS};
use crate::{MEMORY_LIMIT, Random, StackSize};

const RLIMIT_STACK: i32 = 3;
const RLIMIT_NOFILE: i32 = 6;
const RESOURCES: i32 = 16;

/// `sched_getaffinity`: there is one processor.
pub(super) fn processors(call: &mut Call) -> CallResult {
    let word = call.word();
    if call.argument(1) < word as u64 {
        return Err(Errno::Invalid);
    }
    call.write_fields(call.pointer(2), word, &[1]).map(|_| word as u64)
}

pub(super) fn uname(call: &mut Call) -> CallResult {
    let machine = if call.arch().has_v9_cpu() { "sparc64" } else { "sparc" };
    let fields = ["Linux", "sparcwalk", "6.1.0", "#1", machine, "(none)"];
    call.write(call.pointer(0), fields.map(|text| format!("{text:\0<65}")).concat().as_bytes())
}

/// `sysinfo`, from which `qsort` learns how much memory it may borrow.
pub(super) fn memory_summary(call: &mut Call) -> CallResult {
    const UNIT: u64 = 1024;
    let (word, units) = (call.word(), MEMORY_LIMIT / UNIT);
    let one_process = 1 << (8 * word - 16);
    let uptime = call.now.on(Clock::Elapsed).as_secs();
    let mut bytes = pack(word, &[uptime, 0, 0, 0, units, units, 0, 0, 0, 0, one_process, 0, 0]);
    bytes.extend(pack(4, &[UNIT]));
    call.write(call.pointer(0), &bytes)
}

fn limit(resource: i32, infinity: u64, stack: StackSize) -> Result<[u64; 2], Errno> {
    match resource {
        RLIMIT_STACK => Ok([stack.bytes(); 2]),
        RLIMIT_NOFILE => Ok([MAX_DESCRIPTORS as u64; 2]),
        0..RESOURCES => Ok([infinity; 2]),
        _ => Err(Errno::Invalid),
    }
}

pub(super) fn get_limit(call: &mut Call, stack: StackSize) -> CallResult {
    let infinity = if call.arch().is_64_bit() { u64::MAX } else { i32::MAX as u64 };
    call.write_fields(call.pointer(1), call.word(), &limit(call.int(0), infinity, stack)?)
}

pub(super) fn process_limit(call: &mut Call, stack: StackSize) -> CallResult {
    let limit = limit(call.int(1), u64::MAX, stack)?;
    if call.optional_pointer(2).is_some() {
        return Err(Errno::NotPermitted);
    }
    call.optional_pointer(3).map_or(Ok(0), |to| call.write_fields(to, 8, &limit))
}

pub(super) fn get_random(call: &mut Call, random: &mut Random) -> CallResult {
    let mut bytes = vec![0; call.argument(1).min(CHUNK) as usize];
    random.fill(&mut bytes);
    call.write(call.pointer(0), &bytes)?;
    Ok(bytes.len() as u64)
}
