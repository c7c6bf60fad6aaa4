//! Writes a run as the core that Linux would leave.

use std::{
    fs::File,
    io::{self, Seek, SeekFrom, Write},
    ops::Range,
    path::Path,
};

use object::elf;
use sparcwalk_executable::{Module, Permissions};
use sparcwalk_files::replace_file_with;
use sparcwalk_isa::{Abi, Addr, Arch, BiasedSp, FloatReg, Reg};
use sparcwalk_linux::{PROCESS_ID, Process};
use sparcwalk_session::{Ending, Error, Run};
use sparcwalk_simulator::{
    AccessProblem, AnyRegister, Cause, Exception, Memory, PAGE_SIZE, ThreadView, page_start,
};
use sparcwalk_walker::Target;

use super::{Layout, NPC, OWNER, PC, SIGNAL, SIGNAL_CODE, SIGNAL_INFO_SIZE, STATE, Y};
use crate::stopped::{running_first, words_in_memory};

/// One more would be `PN_XNUM`.
const MOST_SEGMENTS: usize = 0xfffe;

/// Writes the threads and memory of a process as a Linux core.
pub fn write_core(run: &Run<'_>, path: &Path) -> Result<(), Error> {
    let running = run.machine.thread();
    if running.supervisor_registers().is_some() {
        let cause = "a core is of a Linux process; keep a board's state with `record --capture`";
        return Err(Error::in_file(path, cause));
    }
    let threads = running_first(&run.machine);
    let mut memory = run.machine.hardware.memory.clone();
    let guards = flush(&threads, &mut memory);
    let mapping = |range: Range<u64>| {
        let is_guard = guards.contains(&range.start);
        let permissions = memory.permissions(Addr(range.start)).filter(|_| !is_guard);
        (range, permissions.unwrap_or_default(), is_guard)
    };
    let mappings: Vec<_> = memory.mapped_ranges().map(mapping).collect();
    if mappings.len() >= MOST_SEGMENTS {
        return Err(Error::in_file(path, format!("a core has at most {MOST_SEGMENTS} segments")));
    }
    let notes = notes(run, &threads);
    replace_file_with(path, |file| write(file, running.arch(), &notes, &mappings, &memory))
        .map_err(|error| Error::in_file(path, format_args!("cannot be written: {error}")))
}

/// Stores every live window. Linux would lose those whose stack has run out, so they get pages
/// that allow no access, and this gives those.
fn flush(threads: &[ThreadView<'_>], memory: &mut Memory) -> Vec<u64> {
    // No other mapping has these, so none merges with such a page.
    const GUARD: Permissions = Permissions { read: false, write: true, execute: true };
    let mut guards = Vec::new();
    for thread in threads {
        let abi = Abi::of(thread.arch());
        for window in (0..).map_while(|depth| thread.live_window(depth)) {
            let sp = BiasedSp(thread.window_register(window, Reg::SP)).address(abi);
            let bytes = words_in_memory(&thread.window_registers(window), abi);
            let stack = thread.stack().range;
            let has_run_out =
                |page: &u64| stack.start.0.checked_sub(*page).is_some_and(|it| it <= 1 << 20);
            let pages = [sp, sp.plus(bytes.len() as u64 - 1)].map(|at| page_start(at.0));
            for page in pages.into_iter().filter(has_run_out) {
                let is_lost =
                    memory.permissions(Addr(page)).is_none_or(|it| it == Permissions::default());
                if is_lost && memory.map(page..page + PAGE_SIZE, GUARD).is_ok() {
                    guards.push(page);
                }
            }
            // A window whose sp is wild has nowhere to go.
            let _ = memory.write(sp, &bytes);
        }
    }
    guards
}

fn put(bytes: &mut [u8], offset: usize, size: usize, value: u64) {
    bytes[offset..offset + size].copy_from_slice(&value.to_be_bytes()[8 - size..]);
}

fn fields(bytes: &mut Vec<u8>, fields: &[(usize, u64)]) {
    fields.iter().for_each(|(size, value)| bytes.extend(&value.to_be_bytes()[8 - size..]));
}

fn notes(run: &Run<'_>, threads: &[ThreadView<'_>]) -> Vec<u8> {
    let (layout, mut notes) = (Layout::of(run.abi()), Vec::new());
    let mut add = |kind: elf::NoteType, contents: &[u8]| {
        let sizes = [OWNER.len() + 1, contents.len()].map(|size| (4, size as u64));
        fields(&mut notes, &[sizes[0], sizes[1], (4, kind.0.into())]);
        for part in [&[OWNER, b"\0"].concat(), contents] {
            notes.extend(part);
            notes.resize(notes.len().next_multiple_of(4), 0);
        }
    };
    let fault = if let Some(Ending::Fault(fault)) = run.ending() { Some(*fault) } else { None };
    let signal = fault.map_or(0, |fault| fault.signal().into());
    for (index, thread) in threads.iter().enumerate() {
        add(elf::NT_PRSTATUS, &status(thread, signal, &layout));
        if index == 0 {
            add(elf::NT_PRPSINFO, &process_info(&layout));
            add(elf::NT_SIGINFO, &signal_info(signal, fault.map(|it| it.cause), &layout));
            let process = run.machine.environment::<Process>();
            process.iter().for_each(|process| add(elf::NT_AUXV, process.auxiliary_vector()));
            add(elf::NT_FILE, &mapped_files(run.machine.modules(), layout.word));
        }
        let mut floats = vec![0; layout.floats_size];
        for n in 0..layout.float_count {
            let word = thread.any_register(AnyRegister::Float(FloatReg::new(n as u8)));
            put(&mut floats, 4 * n, 4, word);
        }
        put(&mut floats, layout.fsr, layout.word, thread.fsr());
        add(elf::NT_PRFPREG, &floats);
    }
    notes
}

fn status(thread: &ThreadView<'_>, signal: u64, layout: &Layout) -> Vec<u8> {
    let mut note = vec![0; layout.status_size];
    put(&mut note, 0, 4, signal);
    put(&mut note, SIGNAL, 2, signal);
    put(&mut note, layout.pid, 4, PROCESS_ID + u64::from(thread.id()) - 1);
    let (ccr, cwp) = (u64::from(thread.condition_codes()), u64::from(thread.current_window().0));
    let state = match thread.arch() {
        Arch::V9 => ccr << 32 | thread.any_register(AnyRegister::Asi) << 24 | cwp,
        Arch::V8Plus => 0xff00_0000 | (ccr & 0xf) << 20 | ccr >> 4 << 16 | cwp,
        Arch::V8 => ccr << 20 | cwp,
    };
    let integers = Reg::all().map(|reg| (reg.number(), thread.register(reg)));
    let others =
        [(STATE, state), (PC, thread.pc().0), (NPC, thread.npc().0), (Y, thread.y().into())];
    for (n, value) in integers.chain(others) {
        put(&mut note, layout.registers + n * layout.word, layout.word, value);
    }
    // `pr_fpvalid` is padded to a word.
    put(&mut note, layout.status_size - layout.word, 4, 1);
    note
}

/// Of `elf_prpsinfo`, only the pid. A guest has no name of its own.
fn process_info(layout: &Layout) -> Vec<u8> {
    let (size, pid) = if layout.word == 8 { (136, 24) } else { (124, 12) };
    let mut note = vec![0; size];
    note[1] = b'R';
    put(&mut note, pid, 4, PROCESS_ID);
    note
}

fn signal_info(signal: u64, cause: Option<Cause>, layout: &Layout) -> Vec<u8> {
    let mut note = vec![0; SIGNAL_INFO_SIZE];
    put(&mut note, 0, 4, signal);
    if let Some(
        Cause::Exception(Exception::Access(fault))
        | Cause::Spill { fault, .. }
        | Cause::Fill { fault, .. },
    ) = cause
    {
        // `SEGV_ACCERR` and `BUS_ADRERR` are 2; `SEGV_MAPERR` and `BUS_ADRALN` are 1.
        let is_second =
            matches!(fault.problem, AccessProblem::Protected | AccessProblem::PastEndOfFile);
        put(&mut note, SIGNAL_CODE, 4, 1 + u64::from(is_second));
        put(&mut note, layout.fault_address, layout.word, fault.address.0);
    }
    note
}

/// Only the first mapping of each file, as only its offset is known.
fn mapped_files(modules: &[Module], word: usize) -> Vec<u8> {
    let firsts = modules.iter().filter(|module| module.image.elf.is_some());
    let firsts: Vec<_> =
        firsts.filter_map(|it| Some((it.image.segments.first()?, &it.name))).collect();
    let mut note = Vec::new();
    fields(&mut note, &[(word, firsts.len() as u64), (word, PAGE_SIZE)]);
    for (segment, _) in &firsts {
        let end = segment.address.plus(segment.size).0.next_multiple_of(PAGE_SIZE);
        fields(&mut note, &[(word, page_start(segment.address.0)), (word, end), (word, 0)]);
    }
    note.extend(firsts.iter().flat_map(|(_, name)| name.bytes().chain([0])));
    note
}

fn write(
    file: &mut File,
    arch: Arch,
    notes: &[u8],
    mappings: &[(Range<u64>, Permissions, bool)],
    memory: &Memory,
) -> io::Result<()> {
    let is_wide = arch.is_64_bit();
    let (word, header_size, entry_size) = if is_wide { (8, 64, 56) } else { (4, 52, 32) };
    let machine = if is_wide { elf::EM_SPARCV9 } else { elf::EM_SPARC };
    let count = mappings.len() as u64 + 1;
    let mut head = [&elf::ELFMAG[..], &[1 + u8::from(is_wide), 2, 1], &[0; 9]].concat();
    fields(&mut head, &[(2, elf::ET_CORE.0.into()), (2, machine.0.into()), (4, 1), (word, 0)]);
    fields(&mut head, &[(word, header_size), (word, 0), (4, 0), (2, header_size)]);
    fields(&mut head, &[(2, entry_size), (2, count), (6, 0)]);
    let mut segment = |kind: elf::ProgramType, flags, offset, range: &Range<u64>, size, align| {
        fields(
            &mut head,
            &[(4, kind.0.into()), (word - 4, flags), (word, offset), (word, range.start)],
        );
        fields(&mut head, &[(word, 0), (word, size), (word, range.end - range.start)]);
        fields(&mut head, &[(8 - word, flags), (word, align)]);
    };
    let notes_at = header_size + count * entry_size;
    segment(elf::PT_NOTE, 0, notes_at, &(0..0), notes.len() as u64, 4);
    let (mut offset, mut dumped) =
        ((notes_at + notes.len() as u64).next_multiple_of(PAGE_SIZE), Vec::new());
    for (range, Permissions { read, write, execute }, is_guard) in mappings {
        let flags = u64::from(*read) << 2 | u64::from(*write) << 1 | u64::from(*execute);
        let size = if flags != 0 || *is_guard { range.end - range.start } else { 0 };
        segment(elf::PT_LOAD, flags, offset, range, size, PAGE_SIZE);
        dumped.push((offset, range.start..range.start + size));
        offset += size;
    }
    file.write_all(&[&head, notes].concat())?;
    for (start, range) in dumped {
        for page in range.clone().step_by(PAGE_SIZE as usize) {
            let bytes = memory.peek(&(page..range.end.min(page + PAGE_SIZE)));
            // As Linux does, it leaves holes for the pages that are all zero.
            if bytes != [0; PAGE_SIZE as usize] {
                file.seek(SeekFrom::Start(start + (page - range.start)))?;
                file.write_all(&bytes)?;
            }
        }
    }
    file.set_len(offset)
}
