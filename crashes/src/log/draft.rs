//! Gathers what a reader finds into a [`Crash`].

use std::collections::BTreeMap;

use sparcwalk_isa::{Addr, Arch, Reg};

use super::pattern::Span;
use crate::{Bytes, Cause, Crash, MappedFile, Name, Producer, ReportedFrame, Thread};

/// The bit of a V8 `%psr` that enables traps.
pub const PSR_ET: u64 = 0x20;

/// A crash that is being read. The first value given for a register or a byte stands.
#[derive(Default)]
pub struct Draft {
    pub cause: Cause,
    pub thread: Thread,
    pub files: Vec<MappedFile>,
    pub backtrace: Vec<ReportedFrame>,
    memory: BTreeMap<u64, u8>,
    /// The end of each function, by its start and name.
    names: BTreeMap<(u64, String), u64>,
}

impl Draft {
    pub fn at(pc: u64, npc: Option<u64>) -> Draft {
        Draft {
            thread: Thread { pc: Addr(pc), npc: npc.map(Addr), ..Thread::default() },
            ..Draft::default()
        }
    }

    /// A register of the current window.
    pub fn register(&self, reg: Reg) -> Option<u64> {
        match reg.number() {
            number @ ..16 => self.thread.globals_and_outs[number],
            number => self.thread.windows.first()?[number - 16],
        }
    }

    pub fn set(&mut self, depth: u64, reg: Reg, value: u64) {
        let (depth, windows) = (depth as usize, &mut self.thread.windows);
        let slot = match reg.number() {
            number @ ..16 if depth == 0 => &mut self.thread.globals_and_outs[number],
            number @ 16..32 if depth < 32 => {
                windows.resize(windows.len().max(depth + 1), [None; 16]);
                &mut windows[depth][number - 16]
            }
            _ => return,
        };
        // Linux prints a slot for %g0 that it never writes.
        slot.get_or_insert(if reg == Reg::G0 { 0 } else { value });
    }

    /// Reads up to `count` words from the start of `row`, as registers from `first` on.
    pub fn set_row(&mut self, first: Reg, count: usize, row: Span) {
        for (reg, word) in Reg::all().skip(first.number()).take(count).zip(row.row("{w}")) {
            self.set(0, reg, word.values[0]);
        }
    }

    /// Takes the condition codes and the CWP from a V8 `%psr`.
    pub fn set_psr(&mut self, psr: u64) {
        self.thread.ccr = Some((psr >> 20 & 0xf) as u8);
        self.thread.cwp = Some((psr & 0x1f) as u8);
    }

    /// The same from a `%psr` that a trap handler read, one window below the code that crashed.
    pub fn set_psr_after_trap(&mut self, psr: u64) {
        self.set_psr(psr);
        let above = (psr & 0x1f) as u8 + 1;
        self.thread.cwp = match self.thread.window_count {
            Some(count) => Some(above % count),
            None => Some(above).filter(|&cwp| cwp < 8),
        };
    }

    pub fn set_double(&mut self, number: u64, bits: u64) {
        if number < 63
            && self.thread.floats.last().is_none_or(|&(last, _)| u64::from(last) < number)
        {
            self.thread
                .floats
                .extend([(number as u8, (bits >> 32) as u32), (number as u8 + 1, bits as u32)]);
        }
    }

    pub fn store(&mut self, address: u64, size: usize, value: u64) {
        for (address, byte) in (address..=u64::MAX).zip(&value.to_be_bytes()[8 - size..]) {
            self.memory.entry(address).or_insert(*byte);
        }
    }

    pub fn load(&self, address: u64, size: u64) -> Option<u64> {
        (0..size).try_fold(0, |value, index| {
            Some(value << 8 | u64::from(*self.memory.get(&address.checked_add(index)?)?))
        })
    }

    /// Notes that `address` lies `offset` bytes into a function that has at least `size`.
    pub fn name(&mut self, name: String, address: u64, offset: u64, size: u64) {
        if let Some(start) = address.checked_sub(offset).filter(|start| start % 4 == 0)
            && let Some(end) =
                start.checked_add(size).filter(|_| offset <= size && size > 0 && !name.is_empty())
        {
            let known = self.names.entry((start, name)).or_default();
            *known = end.max(*known);
        }
    }

    pub fn frame(&mut self, pc: Option<u64>, text: Option<String>) {
        self.backtrace.push(ReportedFrame { pc: pc.map(Addr), text });
    }

    pub fn finish(self, producer: Producer, arch: Arch) -> Crash {
        let mut memory: Vec<Bytes> = Vec::new();
        for (address, byte) in self.memory {
            match memory.last_mut() {
                Some(last) if last.address.0 + last.bytes.len() as u64 == address => {
                    last.bytes.push(byte)
                }
                _ => memory.push(Bytes { address: Addr(address), bytes: vec![byte] }),
            }
        }
        let names = self
            .names
            .into_iter()
            .map(|((start, name), end)| Name { name, code: Addr(start)..Addr(end) })
            .collect();
        let Draft { cause, thread, files, backtrace, .. } = self;
        let threads = vec![thread];
        Crash { cause, threads, memory, names, files, backtrace, ..Crash::new(producer, arch) }
    }
}
