//! A suspended task as a target for the walker.

use serde::{Deserialize, Serialize};
use sparcwalk_dumps::{DUMP_WEIGHT_LIMIT, Detail, Extent, SourceInfo, StackDump, capture_part};
use sparcwalk_isa::{Abi, Addr, Arch, BiasedSp, FloatReg, Hex, Reg};
use sparcwalk_walker::{Code, Lack, Stack, StackWalker, Suspension, Target, WindowId};

use super::{Task, Tasks};

/// Where a task stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Waiting {
    /// Its frames begin here.
    At(Context),
    /// It has been created and not started, so it has no frames.
    Dormant,
    /// None of its frames is in memory any more.
    Overwritten,
}

/// The youngest frame of a suspended task.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Context {
    /// The call at which it waits, or the instruction that it executes next.
    pub pc: Addr,
    /// Where that call returns to, or the instruction after that one.
    pub npc: Addr,
    /// Whether `pc` is a call.
    pub is_calling: bool,
    /// Its true sp.
    pub sp: Addr,
    /// Its `%o7`.
    pub link: Addr,
    /// Where its locals and ins are, in the order of a save area.
    pub window: Addr,
    /// The slots there that the switch did not write, each with its register's value if known.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unsaved: Vec<(u8, Option<Hex>)>,
}

/// A context, with the memory of a thread.
pub struct SuspendedTask<'a> {
    /// Where it stands.
    pub context: &'a Context,
    /// The thread whose stack it is, or any other.
    pub thread: &'a dyn Target,
}

impl SuspendedTask<'_> {
    fn abi(&self) -> Abi {
        Abi::of(self.thread.arch())
    }

    /// A register, if it is known.
    pub fn known_register(&self, reg: Reg) -> Option<u64> {
        match reg {
            Reg::G0 => Some(0),
            Reg::SP => Some(BiasedSp::of(self.context.sp, self.abi()).0),
            Reg::O7 => Some(self.context.link.0),
            _ if reg < Reg::local(0) => None,
            _ => self.read_word(self.abi().save_slot(self.context.window, reg)),
        }
    }
}

impl Target for SuspendedTask<'_> {
    fn suspension(&self) -> Option<Suspension> {
        Some(Suspension { is_calling: self.context.is_calling, window: self.context.window })
    }

    fn pc(&self) -> Addr {
        self.context.pc
    }

    fn npc(&self) -> Addr {
        self.context.npc
    }

    fn register(&self, reg: Reg) -> u64 {
        self.known_register(reg).unwrap_or(0)
    }

    fn float_register(&self, _: FloatReg) -> Option<u32> {
        None
    }

    fn live_window(&self, _: usize) -> Option<WindowId> {
        None
    }

    fn window_register(&self, _: WindowId, reg: Reg) -> u64 {
        self.register(reg)
    }

    fn read(&self, address: Addr, bytes: &mut [u8]) -> bool {
        if !self.thread.read(address, bytes) {
            return false;
        }
        let word = self.abi().word();
        for (slot, value) in &self.context.unsaved {
            let start = self.context.window.plus(u64::from(*slot) * word);
            for offset in 0..word {
                let index = usize::try_from(start.plus(offset).since(address));
                match (index.ok().and_then(|index| bytes.get_mut(index)), value) {
                    (Some(byte), Some(Hex(value))) => {
                        *byte = (value >> (8 * (word - 1 - offset))) as u8
                    }
                    (Some(_), None) => return false,
                    (None, _) => {}
                }
            }
        }
        true
    }

    fn lacks_window_at(&self, address: Addr) -> bool {
        let offset = address.0.wrapping_sub(self.context.window.0);
        offset < self.abi().save_area_size() && !self.context.unsaved.is_empty()
    }

    fn lacks(&self, what: Lack) -> bool {
        !matches!(what, Lack::Register(_)) && self.thread.lacks(what)
    }

    fn arch(&self) -> Arch {
        self.thread.arch()
    }

    fn code_at(&self, address: Addr) -> Option<Code> {
        self.thread.code_at(address)
    }

    fn code_version(&self) -> u64 {
        self.thread.code_version()
    }

    fn stack(&self) -> Stack {
        self.thread.stack()
    }

    fn thread_id(&self) -> u32 {
        self.thread.thread_id()
    }

    fn window_count(&self) -> Option<u8> {
        self.thread.window_count()
    }

    fn trap_table(&self) -> Option<Addr> {
        self.thread.trap_table()
    }
}

impl Tasks {
    /// Gives a thread's stack the number and name of the task that it runs.
    pub fn label(&self, stack: StackDump) -> StackDump {
        let Some(task) = self.running_on(stack.thread) else { return stack };
        let name = task.name.clone();
        StackDump { thread: task.number, name, runs_on: Some(stack.thread), ..stack }
    }

    /// The frames of the suspended ones. `threads` has the running one first.
    pub fn stacks(
        &self,
        walker: &mut StackWalker,
        threads: &[impl Target],
        source: Option<&dyn SourceInfo>,
        detail: Detail,
    ) -> Vec<StackDump> {
        // However many there are, they leave room in a dump for the threads.
        let mut extent = Extent { weight: DUMP_WEIGHT_LIMIT / 16, ..Extent::WHOLE };
        let stack = |Task { id, waiting }: &Task| {
            let owner = threads.iter().find(|thread| thread.thread_id() == id.number);
            let stack = match waiting {
                Waiting::At(context) => {
                    let task = SuspendedTask { context, thread: owner.unwrap_or(&threads[0]) };
                    capture_part(walker, &task, id.number, source, detail, extent)
                }
                Waiting::Dormant => {
                    StackDump::without_frames(id.number, "dormant", "it has not been started")
                }
                Waiting::Overwritten => StackDump::without_frames(
                    id.number,
                    "overwritten",
                    "none of its frames is left: it has ended, or its stack was moved or smashed",
                ),
            };
            extent = extent.after(&stack);
            StackDump { name: id.name.clone(), suspended: true, software: None, ..stack }
        };
        self.suspended.iter().map(stack).collect()
    }
}
