//! A session whose program runs on the managed runtime.

use sparcwalk_program::Program;
use sparcwalk_runtime::{MethodReport, Vm};
use sparcwalk_simulator::{Config, Machine};

use super::{Environment, Session, SessionOptions};
use crate::{Error, stop::Place};

pub(super) fn boot(
    program: &Program,
    config: &Config,
    options: &SessionOptions,
) -> Result<Machine, String> {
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

impl Session<'_> {
    /// The managed runtime, if this is a Java program.
    pub fn vm(&self) -> Option<&Vm> {
        self.machine.host()
    }

    /// Gives the walker the runtime's code map as it is now; `false` if there is no runtime.
    pub(super) fn follow_runtime(&mut self) -> bool {
        let map = self.vm().map(|vm| vm.code_map().clone());
        map.map(|map| self.walker.set_code_map(map)).is_some()
    }

    /// Whether the runtime may yet load the code of a place.
    pub(super) fn may_come_to_run(&self, place: &Place) -> bool {
        self.vm().is_some_and(|vm| match place {
            Place::Symbol { name, offset } => *offset == 0 && vm.has_method(name),
            Place::Line { .. } => true,
            Place::Address(_) => false,
        })
    }

    /// The counts, pc maps and inline caches of each method that is called `Class.method`.
    pub fn method_reports(&self, name: &str) -> Result<Vec<MethodReport>, Error> {
        let refuse = |cause: String| Error::in_file(&self.program.name, cause);
        let vm = self.vm().ok_or_else(|| refuse("only a Java program has methods".into()))?;
        match vm.report(name, &self.machine) {
            reports if !reports.is_empty() => Ok(reports),
            _ if vm.has_method(name) => {
                Err(refuse(format!("the class of {name:?} was never loaded")))
            }
            _ => Err(refuse(format!("no method is called {name:?}"))),
        }
    }
}
