//! Damages one link of a stack, in a way that a careful walker can notice.

use std::{fmt, ops::Range};

use sparcwalk_isa::{Abi, Addr, BiasedSp, Reg};
use sparcwalk_simulator::{Machine, Random, ThreadView};
use sparcwalk_walker::{Home, Location, Target};

use super::LoadedCode;

/// Aligned, and in the first page, which a process does not map.
const NEAR_NULL: Addr = Addr(0x40);

#[derive(Clone, Copy)]
pub(crate) struct Damage {
    link: DamagedLink,
    location: Location,
    value: u64,
    /// What is wrong with the value.
    how: &'static str,
    /// The save area outside the stack to which the value leads.
    outside: Option<Addr>,
    abi: Abi,
}

/// A window goes by its depth.
#[derive(Clone, Copy)]
enum DamagedLink {
    Window(usize, Reg),
    Anchor(&'static str),
}

fn below(random: &mut Random, count: usize) -> usize {
    random.within(0..count.max(1) as u64) as usize
}

fn pick<T: Copy, const N: usize>(random: &mut Random, choices: [T; N]) -> T {
    choices[below(random, N)]
}

impl Damage {
    /// The damage for this seed and step; `None` if the stack has no link.
    pub fn choose(machine: &Machine, code: &LoadedCode, seed: u64) -> Option<Damage> {
        let (thread, step) = (machine.thread(), machine.stats().instructions);
        let (abi, random) = (Abi::of(thread.arch()), &mut Random(seed.rotate_left(32) ^ step));
        let anchor = code.walker.runtime(&thread).thread_anchor().ok().flatten();
        let (link, location, sp) = match anchor.filter(|it| it.is_set() && below(random, 3) == 0) {
            Some(anchor) => {
                let (field, offset) = pick(random, [("sp", 0), ("pc", abi.word())]);
                let location = Location::Memory(anchor.address.plus(offset));
                (DamagedLink::Anchor(field), location, anchor.sp)
            }
            None => {
                let windows = linked_windows(&thread, abi);
                let (depth, reg) = (below(random, windows.len()), pick(random, [Reg::FP, Reg::I7]));
                let (home, sp) = *windows.get(depth)?;
                (DamagedLink::Window(depth, reg), home.locate(reg, abi), sp)
            }
        };
        let sound = location.read(&thread)?;
        let mut damage = Damage { link, location, value: 0, how: "", outside: None, abi };
        let bias = match link {
            DamagedLink::Window(_, Reg::FP) => abi.bias(),
            DamagedLink::Anchor("sp") => 0,
            _ => {
                (damage.value, damage.how) = pick(
                    random,
                    [
                        (NEAR_NULL.0, "near null"),
                        (sound ^ 2, "misaligned"),
                        (sp.0, "in the stack"),
                        (sound.wrapping_add(4), "one instruction off"),
                    ],
                );
                return Some(damage);
            }
        };
        let stack = thread.stack().range;
        let lower = if matches!(link, DamagedLink::Anchor(_)) { NEAR_NULL } else { sp };
        let (address, how) = pick(
            random,
            [
                (NEAR_NULL, "near null"),
                (abi.address(sound.wrapping_add(bias) ^ 4), "misaligned"),
                (abi.address(stack.end.0.wrapping_add(abi.save_area_size())), "above the stack"),
                (lower, "too low"),
            ],
        );
        let is_outside = !stack.contains(&address) && stack.contains(&sp) || address == NEAR_NULL;
        let (value, outside) = (address.0.wrapping_sub(bias), is_outside.then_some(address));
        Some(Damage { value, how, outside, ..damage })
    }

    /// Whether it is to a return address, and what is wrong with the value.
    pub fn kind(&self) -> (bool, &'static str) {
        (matches!(self.link, DamagedLink::Window(_, Reg::I7) | DamagedLink::Anchor("pc")), self.how)
    }

    /// A damaged copy of the machine.
    pub fn apply(&self, machine: &Machine) -> Machine {
        let mut damaged = machine.clone();
        if let Location::Window(window, reg) = self.location {
            damaged.set_window_register(window, reg, self.value);
        } else if let Some(address) = self.location.address() {
            let bytes = self.value.to_be_bytes();
            damaged.write_memory(address, &bytes[8 - self.abi.word() as usize..]);
        }
        damaged
    }

    /// The memory outside the stack that a walker reads only if it trusts the damaged value.
    pub fn forbidden(&self) -> Option<Range<Addr>> {
        self.outside.map(|start| start..start.plus(self.abi.save_area_size()))
    }
}

/// The windows that link to an older one, youngest first, each with its sp.
fn linked_windows(thread: &ThreadView, abi: Abi) -> Vec<(Home, Addr)> {
    let mut sp = BiasedSp(thread.register(Reg::SP)).address(abi);
    let next = |depth| {
        let home = thread.live_window(depth).map_or(Home::Spilled(sp), Home::Live);
        let fp = home.locate(Reg::FP, abi).read(thread).filter(|fp| abi.address(*fp).0 != 0)?;
        Some((home, std::mem::replace(&mut sp, BiasedSp(fp).address(abi))))
    };
    (0..thread.true_frames().skip(1).count()).map_while(next).collect()
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.link {
            DamagedLink::Window(0, reg) => write!(f, "{reg} of the current window")?,
            DamagedLink::Window(depth, reg) => write!(f, "{reg} of the window {depth} back")?,
            DamagedLink::Anchor(field) => write!(f, "the anchor's {field}")?,
        }
        write!(f, " is set to {}, {}", self.abi.address(self.value), self.how)
    }
}
