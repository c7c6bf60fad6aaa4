//! The board's memory, and the state in which its boot loader starts a program.

use std::ops::Range;

use sparcwalk_executable::{Image, Permissions, Segment};
use sparcwalk_isa::{Addr, Arch, Reg};
use sparcwalk_simulator::{
    Config, Cpu, Hardware, MEMORY_LIMIT, Memory, PAGE_SIZE, Supervisor, Thread, TrueStack,
    page_start,
};
use sparcwalk_walker::Stack;
use thiserror::Error;

use crate::devices::DEVICE_RANGES;

const PROM: Range<u64> = 0..8 << 20;
const RAM: Range<u64> = 0x4000_0000..0x8000_0000;
/// The end of the 128 MiB that QEMU has by default.
const FIRST_SP: u64 = 0x4800_0000;

const READ_ONLY: Permissions = Permissions { read: true, write: false, execute: true };
const WRITABLE: Permissions = Permissions { write: true, ..READ_ONLY };

/// Why a program cannot be started on bare metal.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum BoardError {
    /// It is for a V9 processor.
    #[error("it is a {0} program, and bare metal is V8; build it with -m32 -mcpu=leon3")]
    NotV8(Arch),
    /// It needs a dynamic loader.
    #[error("it is dynamically linked; for bare metal, link it with -static")]
    NotStatic,
    /// A segment lies where no memory can.
    #[error("its segment at {0} overlaps the board's devices")]
    OverDevices(Addr),
    /// Its segments pass the limit on memory.
    #[error("it needs more than the limit of {} MiB of memory", MEMORY_LIMIT >> 20)]
    TooLarge,
    /// Nothing could hand them to it.
    #[error("a bare-metal program takes no arguments")]
    Arguments,
}

pub(crate) fn load(image: &Image, config: &Config) -> Result<Hardware, BoardError> {
    if image.arch != Arch::V8 {
        return Err(BoardError::NotV8(image.arch));
    }
    if image.elf.as_ref().is_some_and(|elf| elf.interpreter.is_some()) {
        return Err(BoardError::NotStatic);
    }
    if !config.arguments.is_empty() {
        return Err(BoardError::Arguments);
    }
    let (mut read_only, mut writable) = (vec![PROM], vec![RAM]);
    let segments: Vec<Segment> = stored_copies(image).chain(image.segments.clone()).collect();
    for segment in segments.iter().filter(|segment| segment.size != 0) {
        let kind = if segment.permissions.write { &mut writable } else { &mut read_only };
        kind.push(pages_of(segment)?);
    }
    // The program may put its stack in any memory that it can write.
    let stack = writable.iter().fold(RAM, |all, it| all.start.min(it.start)..all.end.max(it.end));

    let mut memory = Memory::new();
    for (ranges, permissions) in [(read_only, READ_ONLY), (writable, WRITABLE)] {
        for range in ranges {
            memory.map(range, permissions).map_err(|_| BoardError::TooLarge)?;
        }
    }
    for segment in &segments {
        memory.patch(segment.address, &segment.bytes);
    }

    let mut cpu = Cpu::new(Arch::V8, config.windows, image.entry);
    cpu.supervisor = Supervisor::RESET;
    cpu.registers.write_wim(1);
    cpu.set(Reg::SP, FIRST_SP);
    let stack = Stack { range: Addr(stack.start)..Addr(stack.end), origin: None };
    let truth = config.track_truth.then(|| TrueStack::new(&image.symbols));
    Ok(Hardware::new(cpu, Thread { id: 1, stack, truth }, memory))
}

/// The segments that are stored in one place, for the program to copy to another.
fn stored_copies(image: &Image) -> impl Iterator<Item = Segment> {
    image.segments.iter().filter_map(|segment| {
        let address = *image.elf.as_ref()?.load_addresses.get(&segment.address)?;
        let size = segment.bytes.len() as u64;
        (address != segment.address).then(|| Segment {
            address,
            size,
            permissions: READ_ONLY,
            bytes: segment.bytes.clone(),
        })
    })
}

fn pages_of(segment: &Segment) -> Result<Range<u64>, BoardError> {
    let size = segment.size.max(segment.bytes.len() as u64);
    let end = segment.address.0.checked_add(size).filter(|end| *end <= 1 << 32);
    end.map(|end| page_start(segment.address.0)..end.next_multiple_of(PAGE_SIZE))
        .filter(|pages| {
            DEVICE_RANGES.iter().all(|it| pages.end <= it.start || it.end <= pages.start)
        })
        .ok_or(BoardError::OverDevices(segment.address))
}
