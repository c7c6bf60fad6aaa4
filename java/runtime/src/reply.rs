//! What a service or a native method answers.

use sparcwalk_isa::Addr;

use crate::link::{ClassId, MethodId};

pub enum Reply {
    Void,
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    /// An object, or an address of metadata or code.
    Pointer(Addr),
    /// Call this method with these references, then ask again.
    Call(MethodId, Vec<Addr>),
    /// Ask again once this is over.
    Park(Blocker),
    EndThread,
    Exit(u8),
}

impl Reply {
    /// The host may give any NaN, and a run must not depend on the host.
    pub fn of_float(value: f32) -> Reply {
        Reply::Float(if value.is_nan() { f32::from_bits(0x7fc0_0000) } else { value })
    }

    pub fn of_double(value: f64) -> Reply {
        Reply::Double(if value.is_nan() { f64::from_bits(0x7ff8_0000_0000_0000) } else { value })
    }
}

/// What a thread waits for. An object is given by the cell that holds it, as it may move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocker {
    Turn,
    Lock(Addr),
    /// In `Object.wait`; then it needs the lock again.
    Notification {
        cell: Addr,
        deadline: Option<u64>,
        is_notified: bool,
    },
    Time(u64),
    /// Another thread is initializing the class.
    Class(ClassId),
}

impl Blocker {
    pub fn deadline(self) -> Option<u64> {
        match self {
            Blocker::Notification { deadline, .. } => deadline,
            Blocker::Time(deadline) => Some(deadline),
            _ => None,
        }
    }
}
