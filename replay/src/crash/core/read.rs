//! Reads a core's headers and notes, and leaves its memory in the file.

use std::fs::File;

use object::{
    Endianness, ReadCache, ReadRef,
    elf::{self, FileHeader32, FileHeader64},
    read::elf::{FileHeader, ProgramHeader},
};
use sparcwalk_crashes::{Crash, MappedFile, Older, Producer, Thread};
use sparcwalk_executable::Permissions;
use sparcwalk_isa::{Abi, Addr, Arch};
use sparcwalk_program::{ElfError, elf_target};
use sparcwalk_simulator::signal::{self, SIGBUS, SIGSEGV};

use super::{Layout, NPC, OWNER, PC, SIGNAL, SIGNAL_CODE, STATE, Y};
use crate::{
    crash::{
        memory::{CrashMemory, Source},
        saved::Saved,
    },
    stopped::big_endian,
};

const NOTES_LIMIT: u64 = 256 << 20;
const MOST_THREADS: usize = 1 << 15;
const MOST_SEGMENTS: usize = 1 << 20;
/// `SI_KERNEL`, which comes with no address.
const FROM_KERNEL: u64 = 0x80;

/// Why a file is no core that can be read.
#[derive(Debug, thiserror::Error)]
pub(in crate::crash) enum CoreError {
    #[error("{0}")]
    Io(#[from] std::io::Error),
    #[error("a core must be a plain file, as it is not read whole")]
    NotAFile,
    #[error(transparent)]
    Elf(#[from] ElfError),
    #[error("it is an ELF file, but no core; a program is named without --crash")]
    NotACore,
    #[error("the core is cut short: it has {0} bytes, and {1} would end at byte {2}")]
    Cut(u64, &'static str, u64),
    #[error("the core is damaged or cut short: {0}")]
    Damaged(#[from] object::Error),
    #[error("the core passes the limit of {MOST_THREADS} threads, {MOST_SEGMENTS} segments or {} MiB of notes", NOTES_LIMIT >> 20)]
    TooLarge,
    #[error(
        "its note of registers has {0} bytes, where Linux on SPARC writes {1}; the cores of Solaris, \
         and those of GDB's `gcore` on another architecture, cannot be read"
    )]
    ForeignRegisters(usize, usize),
    #[error("the core has no note of registers that Linux would write")]
    NoThreads,
}

pub(in crate::crash) fn read_core(file: File) -> Result<Saved, CoreError> {
    let found = file.metadata()?;
    if !found.is_file() {
        return Err(CoreError::NotAFile);
    }
    let (size, cache) = (found.len(), ReadCache::new(file.try_clone()?));
    let least = size_of::<FileHeader64<Endianness>>() as u64;
    let header =
        cache.read_bytes_at(0, least).map_err(|()| CoreError::Cut(size, "its header", least))?;
    match elf_target(header)? {
        (Arch::V9, elf::ET_CORE) => read::<FileHeader64<Endianness>>(&cache, file, size, Arch::V9),
        (arch, elf::ET_CORE) => read::<FileHeader32<Endianness>>(&cache, file, size, arch),
        _ => Err(CoreError::NotACore),
    }
}

fn read<Header: FileHeader<Endian = Endianness>>(
    cache: &ReadCache<File>,
    file: File,
    size: u64,
    arch: Arch,
) -> Result<Saved, CoreError> {
    let (header, endian, source) = (Header::parse(cache)?, Endianness::Big, Source::file(file));
    let require = |part, start: u64, length: u64| match start.saturating_add(length) {
        end if length > 0 && end > size => Err(CoreError::Cut(size, part, end)),
        _ => Ok(()),
    };
    let count = header.phnum(endian, cache)? as usize;
    if count > MOST_SEGMENTS {
        return Err(CoreError::TooLarge);
    }
    let table = (count * size_of::<Header::ProgramHeader>()) as u64;
    require("its program headers", header.e_phoff(endian).into(), table)?;
    let crash = Crash::new(Producer::Core, arch);
    let mut saved = Saved { crash, memory: CrashMemory::default(), auxiliary_vector: None };
    let mut note_bytes = 0u64;
    for segment in header.program_headers(endian, cache)? {
        let (offset, length) = segment.file_range(endian);
        if segment.p_type(endian) == elf::PT_LOAD {
            require("its memory", offset, length)?;
            let (start, flags): (u64, _) =
                (segment.p_vaddr(endian).into(), segment.p_flags(endian));
            let [read, write, execute] =
                [elf::PF_R, elf::PF_W, elf::PF_X].map(|it| flags.contains(it));
            let end = start.saturating_add(segment.p_memsz(endian).into());
            saved.memory.map(start..end, Permissions { read, write, execute });
            saved.memory.add_part(Addr(start), length.min(end - start), &source, offset);
        } else if segment.p_type(endian) == elf::PT_NOTE {
            require("its notes", offset, length)?;
            note_bytes = note_bytes.saturating_add(length);
            if note_bytes > NOTES_LIMIT {
                return Err(CoreError::TooLarge);
            }
            let Some(mut notes) = segment.notes(endian, cache)? else { continue };
            while let Some(note) = notes.next()? {
                if note.name() == OWNER {
                    take_note(&mut saved, note.n_type(endian), note.desc())?;
                }
            }
        }
    }
    if saved.crash.threads.is_empty() { Err(CoreError::NoThreads) } else { Ok(saved) }
}

fn number(bytes: &[u8], offset: usize, size: usize) -> Option<u64> {
    bytes.get(offset..)?.get(..size).map(big_endian)
}

/// The thread that met the signal comes first, and each is followed by its other notes.
fn take_note(saved: &mut Saved, kind: elf::NoteType, note: &[u8]) -> Result<(), CoreError> {
    let (layout, crash) = (Layout::of(Abi::of(saved.crash.arch)), &mut saved.crash);
    match (kind, crash.threads.last_mut()) {
        (elf::NT_PRSTATUS, _) if note.len() != layout.status_size => {
            return Err(CoreError::ForeignRegisters(note.len(), layout.status_size));
        }
        (elf::NT_PRSTATUS, last) => {
            if last.is_none() {
                let signal = number(note, SIGNAL, 2).and_then(|it| u8::try_from(it).ok());
                crash.cause.signal = signal.filter(|it| *it != 0).map(signal::name);
            }
            crash.threads.push(thread(note, &layout));
            if crash.threads.len() > MOST_THREADS {
                return Err(CoreError::TooLarge);
            }
        }
        (elf::NT_PRFPREG, Some(thread)) if note.len() >= layout.floats_size => {
            let word = |n: usize| Some((n as u8, number(note, 4 * n, 4)? as u32));
            thread.floats = (0..layout.float_count).filter_map(word).collect();
            thread.fsr = number(note, layout.fsr, layout.word);
        }
        (elf::NT_SIGINFO, _) => {
            let is_access =
                [SIGSEGV, SIGBUS].iter().any(|it| number(note, 0, 4) == Some((*it).into()));
            let is_fault = matches!(number(note, SIGNAL_CODE, 4), Some(1..FROM_KERNEL));
            let address = number(note, layout.fault_address, layout.word).map(Addr);
            crash.cause.address = address.filter(|_| is_access && is_fault);
        }
        (elf::NT_AUXV, _) => saved.auxiliary_vector = Some(note.to_vec()),
        (elf::NT_FILE, _) => crash.files = mapped_files(note, layout.word).unwrap_or_default(),
        _ => {}
    }
    Ok(())
}

fn thread(note: &[u8], layout: &Layout) -> Thread {
    let register = |n: usize| number(note, layout.registers + n * layout.word, layout.word);
    let state = register(STATE).unwrap_or(0);
    let is_wide = layout.word == 8;
    // A 64-bit kernel marks the `%psr` of a 32-bit process so, and puts `xcc` below `icc`.
    let xcc = if state >> 24 == 0xff { state >> 16 & 0xf } else { 0 };
    Thread {
        name: number(note, layout.pid, 4).map(|pid| format!("LWP {pid}")),
        pc: Addr(register(PC).unwrap_or(0)),
        npc: register(NPC).map(Addr),
        globals_and_outs: std::array::from_fn(register),
        windows: vec![std::array::from_fn(|n| register(16 + n))],
        cwp: Some(state as u8 & 0x1f),
        // The kernel flushes every window before it writes a core.
        older: Older::Live(0),
        ccr: Some(if is_wide { state >> 32 } else { xcc << 4 | state >> 20 & 0xf } as u8),
        y: register(Y).map(|y| y as u32),
        ..Thread::default()
    }
}

/// A count and a page size, then the start, end and page offset of each mapping, then their names.
fn mapped_files(note: &[u8], word: usize) -> Option<Vec<MappedFile>> {
    let count = usize::try_from(number(note, 0, word)?).ok()?;
    let names = note.get(count.checked_mul(3)?.checked_add(2)?.checked_mul(word)?..)?;
    let file = |(index, name): (usize, &[u8])| {
        let field = |n: usize| number(note, (2 + 3 * index + n) * word, word);
        let path = String::from_utf8_lossy(name).trim_end_matches(" (deleted)").to_owned();
        (field(2)? == 0).then_some(MappedFile { path, base: Addr(field(0)?) })
    };
    let mut files: Vec<_> =
        (0..count).zip(names.split(|byte| *byte == 0)).filter_map(file).collect();
    // The data of a small file begins in its first page, which is so mapped twice.
    files.dedup_by(|later, first| later.path == first.path);
    Some(files)
}
