//! What `execve` does: maps the program and builds its first stack.

use std::{collections::BTreeSet, io, iter, path::PathBuf, sync::Arc, time::Duration};

use sparcwalk_executable::{Image, Module, ModuleKind, Permissions, Segment};
use sparcwalk_isa::{Abi, Addr, Arch, BiasedSp, Reg};
use sparcwalk_program::load_elf;
use sparcwalk_simulator::{
    ASI_PRIMARY_NO_FAULT, Config, Cpu, Hardware, MEMORY_LIMIT, Memory, PAGE_SIZE, StackSize,
    Thread, TrueStack, page_start,
};
use sparcwalk_walker::Stack;
use thiserror::Error;

use crate::{
    Process, USER_ID,
    address_space::{AddressSpace, READ_WRITE, mapping_range, program_base, stack_range},
    call::pack,
    files::Files,
    meter::WorkMeter,
    modules::{LIBRARY_BYTES_LIMIT, Modules, first_page},
    proc_self::FirstStack,
    scheduler::Scheduler,
    signal::Signals,
    threads::Threads,
    time::TICKS_PER_SECOND,
    timers::Timers,
};

/// A sysroot for both sizes of program keeps one of its loaders elsewhere than programs expect.
const LOADER_FOLDERS: [&str; 5] = ["/lib32", "/lib64", "/lib", "/usr/lib32", "/usr/lib64"];
const PROGRAM_NAME: &str = "program";

// Keys of the auxiliary vector.
const AT_NULL: u64 = 0;
const AT_PHDR: u64 = 3;
const AT_PHENT: u64 = 4;
const AT_PHNUM: u64 = 5;
const AT_PAGESZ: u64 = 6;
const AT_BASE: u64 = 7;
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
/// What Linux gives on an UltraSPARC I: those, V9, `mul32`, `div32`, V8+ and VIS.
const HWCAP_V9: u64 = 0x2b1f;

/// Why a program cannot be started.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
pub enum LoadError {
    /// It needs a dynamic loader, and there is no sysroot to take one from.
    #[error(
        "it is dynamically linked; name the folder that holds its libraries with --sysroot \
         (on Debian, --sysroot /usr/sparc64-linux-gnu), or link it with -static"
    )]
    NoSysroot,
    /// The sysroot has no loader of this name for the program's word size.
    #[error(
        "the folder given with --sysroot does not hold its dynamic loader {0:?} \
         (on Debian, use --sysroot /usr/sparc64-linux-gnu)"
    )]
    NoLoader(String),
    /// A granted folder or the sysroot cannot be opened.
    #[error("the folder {folder:?} cannot be opened: {reason}")]
    Folder {
        /// The folder.
        folder: PathBuf,
        /// Why not.
        reason: io::ErrorKind,
    },
    /// A segment reaches the stack or lies beyond it.
    #[error("its segment at {0} does not fit below the stack")]
    SegmentOutOfRange(Addr),
    /// Its segments pass the limit on memory.
    #[error("it needs more than the limit of {} MiB of memory", MEMORY_LIMIT >> 20)]
    TooLarge,
    /// The arguments take over a quarter of the stack.
    #[error("its arguments take more than the limit of a quarter of the stack")]
    ArgumentsTooLong,
}

/// The two halves of a machine, for an environment that builds on a process.
pub fn load(image: &Image, config: &Config) -> Result<(Hardware, Process), LoadError> {
    let (arch, elf) = (image.arch, image.elf.as_ref());
    let mut files = Files::new(config)?;
    let program = place(ModuleKind::Program, PROGRAM_NAME, image.clone(), program_base(arch));
    let loader = match elf.and_then(|elf| elf.interpreter.as_ref()) {
        Some(_) if config.sysroot.is_none() => return Err(LoadError::NoSysroot),
        Some(name) => Some(find_loader(name, arch, config.stack, &mut files)?),
        None => None,
    };
    let stack = stack_range(arch, config.stack);
    let mut memory = Memory::new();
    let heap_start = map_image(&mut memory, &program.image, config.stack)?;
    if let Some(loader) = &loader {
        map_image(&mut memory, &loader.image, config.stack)?;
    }
    let execute = elf.is_some_and(|elf| elf.executable_stack);
    let permissions = Permissions { execute, ..READ_WRITE };
    memory.map(stack.clone(), permissions).map_err(|_| LoadError::TooLarge)?;

    let loader_bias = loader.as_ref().map_or(0, |loader| loader.bias);
    let first_stack =
        build_stack(&mut memory, &program.image, loader_bias, config, files.random_bytes(16))?;
    let sp = Addr(first_stack.start - Abi::of(arch).save_area_size());
    // Debian's 32-bit libraries are V8+, even under a program that is plain V8.
    let is_v8plus = loader.as_ref().is_some_and(|loader| loader.image.arch == Arch::V8Plus);
    let arch = if is_v8plus { Arch::V8Plus } else { arch };
    let mut cpu = Cpu::new(arch, config.windows, loader.as_ref().unwrap_or(&program).image.entry);
    cpu.set(Reg::SP, BiasedSp::of(sp, Abi::of(arch)).0);
    cpu.asi = ASI_PRIMARY_NO_FAULT;
    let mut truth = config.track_truth.then(|| TrueStack::new(&program.image.symbols));
    if let (Some(truth), Some(loader)) = (&mut truth, &loader) {
        truth.add_labels(&loader.image.symbols);
    }
    let stack = Stack { range: Addr(stack.start)..Addr(stack.end), origin: Some(sp) };
    let process = Process {
        address_space: AddressSpace::new(arch, heap_start, config.stack),
        first_stack,
        files,
        modules: Modules::new(iter::once(program).chain(loader).collect()),
        signals: Signals::new(),
        timers: Timers::new(),
        threads: Threads::new(),
        scheduler: Scheduler::new(config.seed),
        idle: Duration::ZERO,
        reported: BTreeSet::new(),
        meter: WorkMeter::new(config.max_steps),
        stored: Vec::new(),
    };
    Ok((Hardware::new(cpu, Thread { id: 1, stack, truth }, memory), process))
}

/// Moves an image to `base` if it is position-independent.
fn place(kind: ModuleKind, name: &str, image: Image, base: u64) -> Module {
    let is_movable = image.elf.as_ref().is_some_and(|elf| elf.position_independent);
    let bias = if is_movable { base.wrapping_sub(first_page(&image)) } else { 0 };
    Module { kind, name: name.to_owned(), file: None, bias, image: Arc::new(image.moved_by(bias)) }
}

fn find_loader(
    name: &str,
    arch: Arch,
    stack: StackSize,
    files: &mut Files,
) -> Result<Module, LoadError> {
    let file_name = name.rsplit('/').next().unwrap_or(name);
    let elsewhere = LOADER_FOLDERS.map(|folder| format!("{folder}/{file_name}"));
    let found = iter::once(name.to_owned()).chain(elsewhere).find_map(|path| {
        let file = files.read_whole(&path, LIBRARY_BYTES_LIMIT).ok()?;
        let image =
            load_elf(&file).ok().filter(|image| image.arch.is_64_bit() == arch.is_64_bit())?;
        let module = place(ModuleKind::Loader, &path, image, mapping_range(arch, stack).start);
        Some(Module { file: Some(file.into()), ..module })
    });
    found.ok_or_else(|| LoadError::NoLoader(name.to_owned()))
}

/// Gives the end of the image's last page.
fn map_image(memory: &mut Memory, image: &Image, stack: StackSize) -> Result<u64, LoadError> {
    let mut segments = image.segments.iter().filter(|segment| segment.size != 0);
    segments.try_fold(PAGE_SIZE, |end, segment| {
        Ok(end.max(map_segment(memory, segment, stack_range(image.arch, stack).start)?))
    })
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
/// the bytes that they point to.
fn build_stack(
    memory: &mut Memory,
    image: &Image,
    loader_bias: u64,
    config: &Config,
    random_bytes: Vec<u8>,
) -> Result<FirstStack, LoadError> {
    let abi = Abi::of(image.arch);
    let arguments =
        iter::once(PROGRAM_NAME.as_bytes()).chain(config.arguments.iter().map(Vec::as_slice));
    let mut data = random_bytes;
    let mut offsets = Vec::new();
    for argument in arguments {
        offsets.push(data.len() as u64);
        data.extend(argument.iter().chain(&[0]));
    }
    if data.len() as u64 + offsets.len() as u64 * abi.word() > config.stack.bytes() / 4 {
        return Err(LoadError::ArgumentsTooLong);
    }
    let data_start = stack_range(image.arch, config.stack).end - abi.word() - data.len() as u64;

    let mut words = vec![offsets.len() as u64];
    words.extend(offsets.iter().map(|offset| data_start + offset));
    words.extend([0, 0]);
    let arguments = data_start + offsets[0]..data_start + data.len() as u64;
    let auxiliary = auxiliary_vector(image, loader_bias, data_start, arguments.start);
    words.extend(auxiliary.as_flattened());
    let table = pack(abi.word() as usize, &words);
    let table_start = (data_start - table.len() as u64) & !15;
    memory.patch(Addr(data_start), &data);
    memory.patch(Addr(table_start), &table);
    let auxiliary_vector = pack(abi.word() as usize, auxiliary.as_flattened());
    Ok(FirstStack { start: table_start, auxiliary_vector, arguments })
}

fn auxiliary_vector(
    image: &Image,
    loader_bias: u64,
    random_bytes: u64,
    name: u64,
) -> Vec<[u64; 2]> {
    let mut entries = vec![
        [AT_HWCAP, if image.arch.has_v9_cpu() { HWCAP_V9 } else { HWCAP_V8 }],
        [AT_PAGESZ, PAGE_SIZE],
        [AT_CLKTCK, TICKS_PER_SECOND],
        [AT_BASE, loader_bias],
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
