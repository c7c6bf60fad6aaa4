//! The limits of `getrlimit` and `setrlimit`.

use sparcwalk_simulator::StackSize;

use crate::{
    PROCESS_ID,
    call::{Call, CallResult, Errno},
};

/// The most files that a process has open.
pub const MAX_DESCRIPTORS: i32 = 1024;

const RLIMIT_FSIZE: usize = 1;
const RLIMIT_STACK: usize = 3;
const RLIMIT_NOFILE: usize = 6;
const RESOURCES: usize = 16;

/// The soft and the hard limit of each resource.
#[derive(Clone)]
pub(crate) struct Limits([[u64; 2]; RESOURCES]);

/// What stands for no limit in the calls that take a `long`.
fn infinity(call: &Call) -> u64 {
    if call.table.is_64_bit() { u64::MAX } else { i32::MAX as u64 }
}

impl Limits {
    pub fn new(stack: StackSize) -> Limits {
        let mut limits = [[u64::MAX; 2]; RESOURCES];
        limits[RLIMIT_STACK] = [stack.bytes(); 2];
        limits[RLIMIT_NOFILE] = [MAX_DESCRIPTORS as u64; 2];
        Limits(limits)
    }

    pub fn descriptors(&self) -> i32 {
        self.0[RLIMIT_NOFILE][0] as i32
    }

    pub fn file_size(&self) -> u64 {
        self.0[RLIMIT_FSIZE][0]
    }

    /// Gives the old limits. The guest has no privilege, so it cannot raise a hard one.
    fn replace(&mut self, resource: i32, new: Option<[u64; 2]>) -> Result<[u64; 2], Errno> {
        let limits = self.0.get_mut(resource as usize).ok_or(Errno::Invalid)?;
        match new.unwrap_or(*limits) {
            [soft, hard] if soft > hard => Err(Errno::Invalid),
            [_, hard] if hard > limits[1] => Err(Errno::NotPermitted),
            new => Ok(std::mem::replace(limits, new)),
        }
    }

    pub fn get(&mut self, call: &mut Call) -> CallResult {
        let limits = self.replace(call.int(0), None)?.map(|limit| limit.min(infinity(call)));
        call.write_fields(call.pointer(1), call.word(), &limits)
    }

    pub fn set(&mut self, call: &Call) -> CallResult {
        let new = call.read_fields(call.pointer(1), call.word())?;
        let new = new.map(|limit| if limit == infinity(call) { u64::MAX } else { limit });
        self.replace(call.int(0), Some(new)).map(|_| 0)
    }

    /// `prlimit64`.
    pub fn exchange(&mut self, call: &mut Call) -> CallResult {
        if ![0, PROCESS_ID as i32].contains(&call.int(0)) {
            return Err(Errno::NoProcess);
        }
        let new = call.optional_pointer(2).map(|from| call.read_fields(from, 8)).transpose()?;
        let old = self.replace(call.int(1), new)?;
        call.write_optional(3, 8, &old)
    }
}
