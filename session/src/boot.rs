//! Makes the machine that a program and its options call for.

use sparcwalk_program::{Program, Runtime};
use sparcwalk_simulator::{Config, Machine};

use crate::{Environment, SessionOptions};

/// Why the options do not suit the program.
#[derive(Debug, thiserror::Error)]
enum Unsuited {
    #[error("only a process has a stack size to set")]
    StackSize,
    #[error("on bare metal a program needs `_start`, and has no built-in library")]
    BareLibrary,
    #[error("this build runs no Java")]
    NoJava,
    #[error("a tier, a stress, a heap or a mistake is only for class files")]
    JavaOptions,
    #[error("a Java program takes no environment, code map or image: the runtime brings its own")]
    NativeOptions,
}

/// Each environment has errors of its own.
type Booted = Result<Machine, Box<dyn std::error::Error>>;

pub(crate) fn boot(program: &Program, options: &SessionOptions) -> Booted {
    let config = Config {
        windows: options.windows,
        arguments: options.arguments.clone(),
        seed: options.seed,
        track_truth: true,
        stack: options.stack,
        max_steps: options.step_limit(program),
        allowed: options.files.allowed.clone(),
        writes: options.writes,
        sysroot: options.files.sysroot.clone(),
        executable: Some(program.name.clone().into()),
    };
    let is_process = program.class_path().is_none() && options.environment != Environment::Bare;
    if options.stack != Default::default() && !is_process {
        return Err(Unsuited::StackSize.into());
    }
    if program.class_path().is_some() || options.java != Default::default() {
        return start_java(program, &config, options);
    }
    Ok(match options.environment.around(program) {
        Environment::Linux => sparcwalk_linux::start(&program.image, &config)?,
        Environment::Course => sparcwalk_course::start(program, &config)?,
        Environment::Isem => sparcwalk_course::start_isem(program, &config)?,
        Environment::Bare if program.runtime() != Runtime::None => {
            return Err(Unsuited::BareLibrary.into());
        }
        Environment::Bare => sparcwalk_leon::start(&program.image, &config)?,
    })
}

fn start_java(program: &Program, config: &Config, options: &SessionOptions) -> Booted {
    // This lets the linker leave the runtime out.
    if cfg!(target_family = "wasm") {
        return Err(Unsuited::NoJava.into());
    }
    let class_path = program.class_path().ok_or(Unsuited::JavaOptions)?;
    if options.environment != Environment::default()
        || !options.code_maps.is_empty()
        || options.image.is_some()
    {
        return Err(Unsuited::NativeOptions.into());
    }
    let (arch, max_steps) = (program.image.arch, options.max_steps);
    Ok(sparcwalk_runtime::boot(class_path.clone(), arch, config, options.java, max_steps)?)
}
