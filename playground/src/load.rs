//! From files to a player, or to a scenario's snapshot.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};
use sparcwalk_files::read_file;
use sparcwalk_isa::{Arch, Parsed};
use sparcwalk_program::{AssemblyNote, Program, ProgramError, SourceFile, is_elf};
use sparcwalk_session::{Environment, Error, Grants, Run, SessionOptions};
use sparcwalk_simulator::WindowCount;

use crate::{error::Refusal, player::Player};

#[derive(Deserialize)]
pub struct Settings {
    file: String,
    arch: Option<Parsed<Arch>>,
    windows: u8,
    environment: Environment,
    code_maps: Vec<PathBuf>,
}

#[cfg_attr(not(target_family = "wasm"), allow(unused_variables))]
pub fn hold(path: &Path, bytes: &[u8]) -> Value {
    #[cfg(target_family = "wasm")]
    sparcwalk_files::hold(path, bytes.to_vec());
    Value::Null
}

/// Every file that is held.
fn grants() -> Grants {
    Grants::new([Path::new("/")]).expect("the root is there")
}

/// Gives the assembler's errors, or else its warnings and a player.
pub fn load(settings: &Settings, player: &mut Option<Player>) -> Result<Value, Refusal> {
    let name = settings.file.clone();
    let bytes = read_file(Path::new(&name)).map_err(|error| Error::in_file(&name, error))?;
    let arch = settings.arch.as_ref().map(|Parsed(arch)| *arch);
    let program = match is_elf(&bytes) {
        true => Program::from_elf(name, &bytes, None),
        false => Program::from_assembly(&[SourceFile { name, bytes }], arch),
    };
    let program: &'static Program = match program {
        Err(ProgramError::Assembly(error)) => return Ok(described(error.notes(), "error")),
        other => Box::leak(Box::new(other.map_err(Error::from)?)),
    };
    if program.image.elf.as_ref().is_some_and(|elf| elf.interpreter.is_some()) {
        return Err(Refusal::Dynamic(program.name.clone()));
    }
    let options = SessionOptions {
        environment: settings.environment,
        windows: WindowCount::new(settings.windows).ok_or(Refusal::WindowCount)?,
        code_maps: settings.code_maps.clone(),
        ..SessionOptions::default()
    };
    *player = Some(Player::new(Run::start(program, &options)?, grants()));
    Ok(described(program.warnings().map(|it| it.notes()).unwrap_or_default(), "warning"))
}

/// `Note` in `web/types.d.ts`.
fn described(notes: Vec<AssemblyNote<'_>>, severity: &str) -> Value {
    let describe = |AssemblyNote { place, marked, message, hints }: AssemblyNote<'_>| {
        json!({
            "severity": severity, "place": place, "marked": marked, "message": message, "hints": hints,
        })
    };
    notes.into_iter().map(describe).collect()
}

/// Replays a scenario, so that a test can hold this build to the snapshots.
#[cfg(feature = "replay")]
pub fn replay(path: &Path) -> Result<Value, Refusal> {
    use sparcwalk_replay::scenario::{self, ReplayOptions};

    let replay = scenario::replay(path, &ReplayOptions::new(grants()))?;
    Ok(json!({ "snapshot": replay.snapshot.to_string(), "misses": replay.misses }))
}
