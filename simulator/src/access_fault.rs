use std::fmt;

use sparcwalk_executable::Permissions;
use sparcwalk_isa::Addr;

/// The most memory, in whole pages, from which code has run. It costs the host three times over.
pub(crate) const CODE_LIMIT: u64 = 128 << 20;

/// What an instruction does with an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Reads data.
    Load,
    /// Writes data.
    Store,
    /// Fetches an instruction, or jumps to one.
    Execute,
}

/// Why an access fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessProblem {
    /// Nothing is mapped there.
    Unmapped,
    /// The page's permissions forbid it.
    Protected,
    /// The address is not a multiple of this.
    Misaligned(u8),
    /// The program has executed code in too many pages.
    TooMuchCode,
    /// The page is mapped from a file that ends before it.
    PastEndOfFile,
}

/// A failed access to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AccessFault {
    /// What was tried.
    pub access: Access,
    /// The first address at which it failed.
    pub address: Addr,
    /// Why it failed.
    pub problem: AccessProblem,
}

impl Access {
    pub(super) fn is_allowed_by(self, permissions: Permissions) -> bool {
        match self {
            // A SPARC page that can be used at all can be read.
            Access::Load => permissions != Permissions::default(),
            Access::Store => permissions.write,
            Access::Execute => permissions.execute,
        }
    }
}

impl AccessFault {
    /// Whether nothing is mapped there, or its permissions forbid the access.
    pub fn is_refusal(self) -> bool {
        matches!(self.problem, AccessProblem::Unmapped | AccessProblem::Protected)
    }

    /// Fails unless `address` is a multiple of `size`.
    #[inline]
    pub fn unless_aligned(access: Access, address: Addr, size: u8) -> Result<(), Self> {
        if address.is_aligned(size.into()) {
            Ok(())
        } else {
            Err(AccessFault { access, address, problem: AccessProblem::Misaligned(size) })
        }
    }
}

impl fmt::Display for AccessFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (action, ability) = match self.access {
            Access::Load => ("load from", "readable"),
            Access::Store => ("store to", "writable"),
            Access::Execute => ("jump to", "executable"),
        };
        write!(f, "a {action} {} failed because ", self.address)?;
        match self.problem {
            AccessProblem::Unmapped => write!(f, "nothing is mapped there"),
            AccessProblem::Protected => write!(f, "that memory is not {ability}"),
            AccessProblem::PastEndOfFile => write!(f, "the file that is mapped there is too short"),
            AccessProblem::TooMuchCode => {
                write!(f, "the code that has run passes the limit of {} MiB", CODE_LIMIT >> 20)
            }
            AccessProblem::Misaligned(size) => {
                write!(f, "the address is misaligned (not a multiple of {size})")
            }
        }
    }
}

impl std::error::Error for AccessFault {}
