//! Finds where the program and its libraries lay.

use std::{path::Path, sync::Arc};

use sparcwalk_crashes::{Crash, MappedFile, Producer};
use sparcwalk_executable::{Image, Module, ModuleKind};
use sparcwalk_files::{Granted, read_file};
use sparcwalk_isa::{Addr, Arch};
use sparcwalk_program::{Program, is_elf, load_elf};

use super::{
    evidence::Mismatch,
    fault,
    matching::{Candidate, Clues, PAGE},
};
use crate::{inputs::first_bytes, stopped::big_endian};

const AT_ENTRY: u64 = 9;
const MOST_LIBRARIES: usize = 1024;
/// So many libraries are named in a note.
const MOST_NAMED: usize = 5;

/// A core or a log of 32-bit code need not say whether that was V8 or V8+.
pub(super) fn shared_arch(crash: &Crash, program: &Program) -> Result<Arch, Mismatch> {
    match (crash.arch, program.image.arch) {
        _ if program.class_path().is_some() => Err(Mismatch::Java),
        (saved, own) if saved.is_64_bit() != own.is_64_bit() => Err(Mismatch::Width(own, saved)),
        (Arch::V8, own) if crash.producer == Producer::Core => Ok(own),
        (saved, _) => Ok(saved),
    }
}

/// Gives the program at the addresses that it had, and every module that was found.
pub(super) fn place(
    clues: &Clues<'_>,
    program: Option<Program>,
    sysroot: Option<&Path>,
    notes: &mut Vec<String>,
) -> Result<(Option<Program>, Vec<Module>), Mismatch> {
    let mut modules = Vec::new();
    let program = program.map(|program| place_program(clues, program, notes)).transpose()?;
    modules.extend(program.iter().map(as_module));
    let (mut missing, mut other_builds) = (Vec::new(), Vec::new());
    let own = program.as_ref().map(|program| first_page(&program.image));
    for file in
        clues.saved.crash.files.iter().filter(|it| Some(it.base.0) != own).take(MOST_LIBRARIES)
    {
        let found =
            sysroot.map_or(Vec::new(), |sysroot| copies(file, sysroot, clues.saved.crash.arch));
        let matches = |it: &&Module| {
            let evidence = clues.weigh(&Candidate::new(&it.image), 0);
            evidence.mismatch().is_none() && (evidence.is_enough() || !evidence.is_touched)
        };
        match found.iter().find(matches) {
            Some(module) => modules.push(module.clone()),
            None if !found.is_empty() => other_builds.push(file_name(&file.path)),
            None if clues.saved.memory.unknown_code.contains(&file.base.0) => {
                missing.push(file_name(&file.path))
            }
            None => {}
        }
    }
    if clues.saved.crash.producer == Producer::Core {
        let help = "name the program, and give its libraries with --sysroot";
        notes.extend(listed(&missing).map(|it| format!("There are no names in {it}: {help}.")));
    }
    notes.extend(
        listed(&other_builds)
            .map(|it| format!("The sysroot has another build of {it}, which is not used.")),
    );
    Ok((program, modules))
}

/// The modules, with `program` as it now is for the first.
pub(super) fn led_by(program: &Program, mut modules: Vec<Module>) -> Vec<Module> {
    modules.retain(|module| module.kind != ModuleKind::Program);
    modules.insert(0, as_module(program));
    modules
}

fn as_module(program: &Program) -> Module {
    let (name, image) = (program.name.clone(), Arc::new(program.image.clone()));
    // Names alone have no entry point.
    let kind = if image.segments.is_empty() { ModuleKind::Library } else { ModuleKind::Program };
    Module { kind, name, file: None, bias: 0, image }
}

fn place_program(
    clues: &Clues<'_>,
    program: Program,
    notes: &mut Vec<String>,
) -> Result<Program, Mismatch> {
    let (image, crash) = (&program.image, &clues.saved.crash);
    let (candidate, entry) = (Candidate::new(image), entry(clues));
    let namesake = crash.files.iter().find(|it| file_name(&it.path) == file_name(&program.name));
    let is_library = image.elf.as_ref().is_some_and(|elf| elf.interpreter.is_none());
    let bias = match (namesake, entry) {
        _ if program.movable_file().is_none() => Some(0),
        (Some(file), _) if is_library || entry.is_none() => {
            Some(file.base.0.wrapping_sub(first_page(image)))
        }
        (_, Some(entry)) => Some(entry.0.wrapping_sub(image.entry.0)),
        _ => clues.likeliest_bias(&candidate),
    };
    let bias = bias.ok_or(Mismatch::NoPlace)?;
    let entry = entry.filter(|_| !(is_library && bias != 0));
    if let Some(entry) = entry
        && (image.entry.plus(bias) != entry || bias % PAGE != 0)
    {
        return Err(Mismatch::Entry(entry));
    }
    let evidence = clues.weigh(&candidate, bias);
    // A processor that was merely stopped may be in its boot ROM.
    let has_run = evidence.has_stray_call || fault::event(crash).is_some();
    match evidence.mismatch() {
        Some(cause) => return Err(cause),
        None if entry.is_some() => {}
        None if !evidence.is_touched && has_run => return Err(Mismatch::Untouched),
        None if evidence.is_enough() => {}
        None if evidence.has_stray_call => return Err(Mismatch::Unconfirmed),
        None => notes
            .push("Nothing in the crash confirms that this is the build that crashed.".to_owned()),
    }
    drop(candidate);
    let mut program = program.moved_by(bias);
    program.image.arch = crash.arch;
    Ok(program)
}

/// Where a core's process began.
fn entry(clues: &Clues<'_>) -> Option<Addr> {
    let size = clues.saved.crash.arch.word_size() as usize;
    let mut pairs = clues.saved.auxiliary_vector.as_ref()?.chunks_exact(2 * size);
    pairs
        .find(|pair| big_endian(&pair[..size]) == AT_ENTRY)
        .map(|pair| Addr(big_endian(&pair[size..])))
}

fn first_page(image: &Image) -> u64 {
    image.segments.first().map_or(0, |segment| segment.address.0 & !(PAGE - 1))
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// The files under `sysroot` that may be the mapped one. A cross toolchain keeps them elsewhere
/// than the target does.
fn copies(mapped: &MappedFile, sysroot: &Path, arch: Arch) -> Vec<Module> {
    let (granted, name) = (Granted::new(&[sysroot.to_owned()]), file_name(&mapped.path));
    let elsewhere = ["lib", "lib64", "lib32"].map(|folder| sysroot.join(folder).join(name));
    let paths = [sysroot.join(mapped.path.trim_start_matches('/'))].into_iter().chain(elsewhere);
    let mut paths: Vec<_> = paths.filter_map(|path| path.canonicalize().ok()).collect();
    paths.dedup();
    let module = |path: &Path| {
        granted.admit(path).ok()?;
        // A process maps its data files too, and those may be huge.
        is_elf(&first_bytes(path)).then_some(())?;
        let file = read_file(path).ok()?;
        let image = load_elf(&file).ok().filter(|it| it.arch.is_64_bit() == arch.is_64_bit())?;
        let bias = mapped.base.0.wrapping_sub(first_page(&image));
        let (name, image) = (mapped.path.clone(), Arc::new(image.moved_by(bias)));
        Some(Module { kind: ModuleKind::Library, name, file: Some(file.into()), bias, image })
    };
    paths.iter().filter_map(|path| module(path)).collect()
}

fn listed(names: &[&str]) -> Option<String> {
    let (named, rest) = names.split_at(names.len().min(MOST_NAMED));
    let more = (!rest.is_empty()).then(|| format!(" and {} more", rest.len()));
    (!named.is_empty()).then(|| named.join(", ") + &more.unwrap_or_default())
}
