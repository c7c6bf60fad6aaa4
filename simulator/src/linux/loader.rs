//! What `execve` does: maps the program and builds its first stack.

use std::{collections::BTreeSet, iter};

use sparcwalk_frames::{Abi, Addr, BiasedSp, Stack};
use sparcwalk_isa::Reg;
use sparcwalk_program::{Image, Permissions, Segment};
use thiserror::Error;

use super::address_space::{AddressSpace, READ_WRITE, STACK_SIZE, stack_range};
use super::system::{Clock, TICKS_PER_SECOND};
use super::{Process, USER_ID, call::pack, files::Files, random::Random, signal::Signals};
use crate::hardware::{Hardware, Thread};
use crate::memory::{Memory, PAGE_SIZE, page_start};
use crate::{Config, MEMORY_LIMIT, cpu::Cpu, interpreter::ASI_PRIMARY_NO_FAULT, truth::TrueStack};

const PROGRAM_NAME: &[u8] = b"program";
const ARGUMENT_LIMIT: u64 = STACK_SIZE / 4;

// Keys of the auxiliary vector.
const AT_NULL: u64 = 0;
const AT_PHDR: u64 = 3;
const AT_PHENT: u64 = 4;
const AT_PHNUM: u64 = 5;
const AT_PAGESZ: u64 = 6;
const AT_ENTRY: u64 = 9;
const AT_UID: u64 = 11;
const AT_EUID: u64 = 12;
const AT_GID: u64 = 13;
const AT_EGID: u64 = 14;
const AT_HWCAP: u64 = 16;
const AT_CLKTCK: u64 = 17;
const AT_SECURE: u64 = 23;
const AT_RANDOM: u64 = 25;
const AT_EXECFN: u64 = 31;

/// `flush`, `stbar`, `swap`, and multiplication and division.
const HWCAP_V8: u64 = 0x0f;
/// Those and V9, for which glibc picks its UltraSPARC I routines.
const HWCAP_V9: u64 = 0x1f;

/// Why a program cannot be started.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum LoadError {
    /// It needs a dynamic loader, or to be relocated.
    #[error("it is dynamically linked or position-independent; link it with -static")]
    NotStatic,
    /// A segment reaches the stack or lies beyond it.
    #[error("its segment at {0} does not fit below the stack")]
    SegmentOutOfRange(Addr),
    /// Its segments pass [`MEMORY_LIMIT`].
    #[error("it needs more than the limit of {} MiB of memory", MEMORY_LIMIT >> 20)]
    TooLarge,
    /// The arguments take over a quarter of the stack.
    #[error("its arguments take more than the limit of {} MiB", ARGUMENT_LIMIT >> 20)]
    ArgumentsTooLong,
}

pub(crate) fn load(image: &Image, config: &Config) -> Result<(Hardware, Process), LoadError> {
    let elf = image.elf.as_ref();
    if elf.is_some_and(|elf| elf.position_independent || elf.interpreter.is_some()) {
        return Err(LoadError::NotStatic);
    }
    let stack = stack_range(image.arch);
    let mut memory = Memory::new();
    let mut heap_start = PAGE_SIZE;
    for segment in image.segments.iter().filter(|segment| segment.size != 0) {
        heap_start = heap_start.max(map_segment(&mut memory, segment, stack.start)?);
    }
    let execute = elf.is_some_and(|elf| elf.executable_stack);
    let permissions = Permissions { execute, ..READ_WRITE };
    memory.map(stack.clone(), permissions).map_err(|_| LoadError::TooLarge)?;

    let mut random = Random(config.seed);
    let sp = build_stack(&mut memory, image, config, &mut random)?;
    let mut cpu = Cpu::new(image.arch, config.windows, image.entry);
    cpu.set(Reg::SP, BiasedSp::of(sp, Abi::of(image.arch)).0);
    cpu.asi = ASI_PRIMARY_NO_FAULT;
    let thread = Thread {
        id: 1,
        stack: Stack { range: Addr(stack.start)..Addr(stack.end), origin: Some(sp) },
        truth: config.track_truth.then(|| TrueStack::new(&image.symbols)),
    };
    let process = Process {
        address_space: AddressSpace::new(image.arch, heap_start),
        files: Files::standard(),
        signals: Signals::new(),
        clock: Clock::default(),
        random,
        reported: BTreeSet::new(),
    };
    Ok((Hardware::new(cpu, thread, memory), process))
}

/// Gives the end of the segment's last page.
fn map_segment(memory: &mut Memory, segment: &Segment, limit: u64) -> Result<u64, LoadError> {
    let size = segment.size.max(segment.bytes.len() as u64);
    let end = (segment.address.0.checked_add(size).filter(|end| *end <= limit))
        .ok_or(LoadError::SegmentOutOfRange(segment.address))?
        .next_multiple_of(PAGE_SIZE);
    let start = page_start(segment.address.0);
    // A page shared with the segment before allows what either does.
    let (own, other) = (segment.permissions, memory.permissions(Addr(start)).unwrap_or_default());
    let shared = Permissions {
        read: own.read | other.read,
        write: own.write | other.write,
        execute: own.execute | other.execute,
    };
    (memory.map(start..end, own).and_then(|()| memory.map(start..start + PAGE_SIZE, shared)))
        .map_err(|_| LoadError::TooLarge)?;
    memory.patch(segment.address, &segment.bytes);
    Ok(end)
}

/// From the sp up: a save area, `argc`, `argv`, an empty environment, the auxiliary vector, and
/// the bytes that they point to. Gives the true sp.
fn build_stack(
    memory: &mut Memory,
    image: &Image,
    config: &Config,
    random: &mut Random,
) -> Result<Addr, LoadError> {
    let abi = Abi::of(image.arch);
    let arguments = iter::once(PROGRAM_NAME).chain(config.arguments.iter().map(Vec::as_slice));
    let mut data = vec![0; 16];
    random.fill(&mut data);
    let mut offsets = Vec::new();
    for argument in arguments {
        offsets.push(data.len() as u64);
        data.extend(argument.iter().chain(&[0]));
    }
    if data.len() as u64 + offsets.len() as u64 * abi.word() > ARGUMENT_LIMIT {
        return Err(LoadError::ArgumentsTooLong);
    }
    let data_start = stack_range(image.arch).end - abi.word() - data.len() as u64;

    let mut words = vec![offsets.len() as u64];
    words.extend(offsets.iter().map(|offset| data_start + offset));
    words.extend([0, 0]);
    words.extend(auxiliary_vector(image, data_start, data_start + offsets[0]).as_flattened());
    let table = pack(abi.word() as usize, &words);
    let table_start = (data_start - table.len() as u64) & !15;
    memory.patch(Addr(data_start), &data);
    memory.patch(Addr(table_start), &table);
    Ok(Addr(table_start - abi.save_area_size()))
}

fn auxiliary_vector(image: &Image, random_bytes: u64, name: u64) -> Vec<[u64; 2]> {
    let mut entries = vec![
        [AT_HWCAP, if image.arch.has_v9_cpu() { HWCAP_V9 } else { HWCAP_V8 }],
        [AT_PAGESZ, PAGE_SIZE],
        [AT_CLKTCK, TICKS_PER_SECOND],
        [AT_ENTRY, image.entry.0],
        [AT_SECURE, 0],
        [AT_RANDOM, random_bytes],
        [AT_EXECFN, name],
    ];
    entries.extend([AT_UID, AT_EUID, AT_GID, AT_EGID].map(|key| [key, USER_ID]));
    if let Some(elf) = &image.elf {
        entries.push([AT_PHDR, elf.header_address.0]);
        entries.push([AT_PHENT, elf.header_size.into()]);
        entries.push([AT_PHNUM, elf.header_count.into()]);
    }
    entries.push([AT_NULL, 0]);
    entries
}
