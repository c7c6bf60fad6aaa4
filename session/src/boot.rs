//! Makes the machine that a program and its options call for.

use sparcwalk_program::{Program, Runtime};
use sparcwalk_simulator::{Config, Machine};

use crate::{Environment, Error, SessionOptions};

pub(crate) fn boot(program: &Program, options: &SessionOptions) -> Result<Machine, Error> {
    let config = Config {
        windows: options.windows,
        arguments: options.arguments.clone(),
        seed: options.seed,
        track_truth: true,
        stack: options.stack,
        max_steps: options.max_steps.or(options.environment.around(program).max_steps()),
        allowed: options.files.allowed.clone(),
        writes: options.writes,
        sysroot: options.files.sysroot.clone(),
        executable: Some(program.name.clone().into()),
    };
    let is_process = program.class_path().is_none() && options.environment != Environment::Bare;
    if options.stack != Default::default() && !is_process {
        return Err(Error::in_file(&program.name, "only a process has a stack size to set"));
    }
    Ok(match options.environment.around(program) {
        _ if program.class_path().is_some() || options.java != Default::default() => {
            start_java(program, &config, options)
                .map_err(|cause| Error::in_file(&program.name, cause))?
        }
        Environment::Linux => sparcwalk_linux::start(&program.image, &config)
            .map_err(|error| Error::in_file(&program.name, error))?,
        Environment::Course => sparcwalk_course::start(program, &config)
            .map_err(|error| Error::in_file(&program.name, error))?,
        Environment::Isem => sparcwalk_course::start_isem(program, &config)
            .map_err(|error| Error::in_file(&program.name, error))?,
        Environment::Bare if program.runtime() != Runtime::None => {
            let cause = "on bare metal a program needs `_start`, and has no built-in library";
            return Err(Error::in_file(&program.name, cause));
        }
        Environment::Bare => sparcwalk_leon::start(&program.image, &config)
            .map_err(|error| Error::in_file(&program.name, error))?,
    })
}

fn start_java(
    program: &Program,
    config: &Config,
    options: &SessionOptions,
) -> Result<Machine, String> {
    // This lets the linker leave the runtime out.
    if cfg!(target_family = "wasm") {
        return Err("this build runs no Java".into());
    }
    let class_path = program
        .class_path()
        .ok_or("a tier, a stress, a heap or a mistake is only for class files")?;
    if options.environment != Environment::default()
        || !options.code_maps.is_empty()
        || options.image.is_some()
    {
        return Err(
            "a Java program takes no environment, code map or image: the runtime brings its own"
                .into(),
        );
    }
    let (arch, max_steps) = (program.image.arch, options.max_steps);
    let machine =
        sparcwalk_runtime::boot(class_path.clone(), arch, config, options.java, max_steps);
    machine.map_err(|error| error.to_string())
}
