//! What a machine that was rebuilt from a file does not have in its registers and pages.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use rangemap::RangeSet;
use sparcwalk_executable::Permissions;
use sparcwalk_isa::{Addr, Reg, RegisterGroup};
use sparcwalk_walker::{Lack, Location, Target};

use crate::{AnyRegister, ThreadView};

/// Memory that lies elsewhere than in a machine.
pub trait GuestMemory {
    /// Fills `bytes`; `false` if it cannot.
    fn fetch(&self, address: Addr, bytes: &mut [u8]) -> bool;

    /// What the guest may do at an address; `None` if nothing is mapped there.
    fn access(&self, address: Addr) -> Option<Permissions>;
}

/// What a capture or a crash lacks.
#[derive(Clone, Default)]
pub struct Gaps {
    /// The save area of a window whose registers a GDB stub could not give.
    pub window: Option<Range<Addr>>,
    /// Where there may have been functions, of which the code is not known.
    pub code: RangeSet<u64>,
    /// Where there may have been memory. What can be read of it is no gap.
    pub memory: RangeSet<u64>,
    /// The memory of a crash, which is read only as it is needed.
    pub backing: Option<Arc<dyn GuestMemory + Send + Sync>>,
    /// What the kernel told a core's process of itself.
    pub auxiliary_vector: Option<Vec<u8>>,
    /// By thread.
    pub registers: BTreeMap<u32, KnownRegisters>,
}

/// All that is known of a thread's registers, apart from its pc.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct KnownRegisters {
    /// Globals and outs are listed under the current window.
    pub list: Vec<AnyRegister>,
    /// Its current window was in its save area too, and its number is not known.
    pub is_flushed: bool,
}

impl<'a> ThreadView<'a> {
    /// What its machine lacks, if that was rebuilt from a file.
    #[inline]
    pub fn gaps(&self) -> Option<&'a Gaps> {
        self.memory.gaps.as_deref()
    }

    pub(crate) fn known_registers(&self) -> Option<&'a KnownRegisters> {
        self.gaps()?.registers.get(&self.id())
    }

    /// Whether a register's value is known, as it always is but in a crash.
    pub fn knows(&self, register: AnyRegister) -> bool {
        let Some(known) = self.known_registers() else { return true };
        let (registers, current) = (&self.cpu.registers, self.current_window());
        let register = match register {
            AnyRegister::Pc | AnyRegister::Integer(_, Reg::G0) => return true,
            AnyRegister::Integer(window, reg) if window != current => match reg.group() {
                RegisterGroup::Global => AnyRegister::Integer(current, reg),
                RegisterGroup::Out => {
                    let younger = registers.older(window, registers.count() - 1);
                    AnyRegister::Integer(younger, Reg::input(reg.index()))
                }
                _ => register,
            },
            _ => register,
        };
        known.list.contains(&register)
    }

    #[cold]
    pub(crate) fn is_in_gap(&self, gaps: &Gaps, what: Lack) -> bool {
        match what {
            Lack::Register(Location::Cpu(reg)) => {
                !self.knows(AnyRegister::Integer(self.current_window(), reg))
            }
            Lack::Register(Location::Window(id, reg)) => !self.knows(AnyRegister::Integer(id, reg)),
            Lack::Register(_) => false,
            Lack::Memory(address) => gaps.memory.contains(&address.0),
            Lack::Code(address) => gaps.code.contains(&address.0),
        }
    }

    #[cold]
    pub(crate) fn read_backing(&self, address: Addr, bytes: &mut [u8]) -> bool {
        self.gaps().and_then(|it| it.backing.as_ref()).is_some_and(|it| it.fetch(address, bytes))
    }
}

impl GuestMemory for ThreadView<'_> {
    fn fetch(&self, address: Addr, bytes: &mut [u8]) -> bool {
        self.read(address, bytes)
    }

    fn access(&self, address: Addr) -> Option<Permissions> {
        self.permissions(address)
    }
}
