//! The options that commands share.

use std::{
    cell::LazyCell,
    ffi::OsString,
    path::{Path, PathBuf},
};

use clap::{Args, ValueEnum};
use sparcwalk::{
    Environment, Error, Grants, GuestFiles, Inputs, Program, SessionOptions,
    isa::Arch,
    simulator::{Engine, StackSize, WindowCount},
};

use super::{
    output::report_warnings,
    values::{variant, window_count},
};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

/// A program, and the machine to run it on.
#[derive(Args)]
pub struct Guest {
    /// A SPARC ELF executable, source and object files (.s, .S, .m, .c, .o, .a) to link together, or .class and .jar files
    #[arg(required = true, value_name = "PROGRAM")]
    files: Vec<PathBuf>,

    /// The guest's arguments
    #[arg(last = true, value_name = "ARGUMENT")]
    arguments: Vec<OsString>,

    /// The number of register windows, 3 to 32
    #[arg(long, value_name = "N", default_value = "8", value_parser = window_count, help_heading = "Machine")]
    windows: WindowCount,

    /// The size of a process's stack, 1 to 512 MiB, as `ulimit -s` sets it on Linux
    #[arg(long, value_name = "MIB", default_value = "8", help_heading = "Machine")]
    stack: StackSize,

    /// v8, v8plus or v9 [default: what an ELF file says; else 32-bit]
    #[arg(long, help_heading = "Machine")]
    arch: Option<Arch>,

    /// What loads the program and answers its traps [default: linux; course or isem for coursework]
    #[arg(long, value_parser = variant::<Environment>(), help_heading = "Machine")]
    env: Option<Environment>,

    /// interpreter or jit [default: jit, on a host that has it]
    #[arg(long, help_heading = "Machine")]
    engine: Option<Engine>,

    /// Give up after this many instructions [default: 100000000 for coursework, or else none]
    #[arg(long, value_name = "N", help_heading = "Machine")]
    max_steps: Option<u64>,

    /// Decides every random byte that the guest gets, and the order of its threads
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Machine")]
    seed: u64,

    /// Where a dynamic program's loader and libraries are, such as /usr/sparc64-linux-gnu
    #[arg(long, value_name = "DIR", help_heading = "Machine")]
    sysroot: Option<PathBuf>,

    /// A code map that describes the program's managed code; give as many as you like
    #[arg(long, value_name = "FILE", help_heading = "Machine")]
    code_map: Vec<PathBuf>,

    /// Let the guest read and write files under this folder, and source include them
    #[arg(long, value_name = "DIR", help_heading = "Machine")]
    allow: Vec<PathBuf>,

    #[command(flatten)]
    image: super::image::ImageOptions,

    #[command(flatten)]
    java: super::java::Java,
}

impl Guest {
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Whether an option is given that a scenario would state for itself.
    pub fn sets_up_a_program(&self) -> bool {
        self.arch.is_some()
            || self.env.unwrap_or_default() != Environment::default()
            || !self.arguments.is_empty()
            || self.seed != 0
            || self.stack != StackSize::default()
            || !self.code_map.is_empty()
            || self.image.resume().is_some()
            || self.java.options() != Default::default()
    }

    pub fn load(&self) -> Result<Program, Error> {
        let folders = [&self.allow[..], &[".".into()]].concat();
        let program = Program::load_including(&self.files, self.arch, &folders)?;
        report_warnings(&program);
        self.env.iter().try_for_each(|env| env.admit(&program))?;
        Ok(program)
    }

    /// Also fails if writing one of `outputs` would lose a file that a run reads.
    pub fn load_sparing<'a>(
        &self,
        outputs: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Program, Error> {
        let program = self.load()?;
        let inputs = LazyCell::new(|| self.inputs(&program));
        outputs.into_iter().try_for_each(|output| inputs.spare(output))?;
        Ok(program)
    }

    /// Where its source files may be read.
    pub fn grants(&self) -> Result<Grants, Error> {
        grants(self.files.iter().chain(&self.allow))
    }

    /// The files that a run of `program` reads.
    pub fn inputs(&self, program: &Program) -> Inputs {
        Inputs::of_run(&self.files, program, &self.options())
    }

    pub fn options(&self) -> SessionOptions {
        SessionOptions {
            environment: self.env.unwrap_or_default(),
            engine: self.engine.unwrap_or_default(),
            windows: self.windows,
            stack: self.stack,
            arguments: self.arguments.iter().map(|text| text.as_encoded_bytes().to_vec()).collect(),
            seed: self.seed,
            max_steps: self.max_steps,
            files: GuestFiles { allowed: self.allow.clone(), sysroot: self.sysroot.clone() },
            code_maps: self.code_map.clone(),
            image: self.image.resume(),
            java: self.java.options(),
            ..SessionOptions::default()
        }
    }
}

/// The working directory, and the folders of what the command line has `named`.
pub fn grants<'a>(named: impl IntoIterator<Item = &'a PathBuf>) -> Result<Grants, Error> {
    Grants::new(named.into_iter().map(PathBuf::as_path).chain([Path::new(".")]))
}
