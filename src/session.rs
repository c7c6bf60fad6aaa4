//! A run, with a method for each thing that the commands do to one.

use std::{
    io::Write,
    ops::{Deref, DerefMut},
    path::Path,
};

use sparcwalk_dumps::{Detail, Dump, StopDump};

use crate::{
    Ending, Error, Grants, Program, Run, SaveOptions, SessionOptions, StopAt,
    capture::Capture,
    check::{self, CheckReport},
    dump, image,
    runtime::MethodReport,
    simulator::{Console, Machine},
    sweep::{self, Report, SweepOptions, Walker},
    view::{self, Drawing, Page, Range},
};

/// A [`Run`] that can do what the commands do. Whatever takes a run takes it too.
#[derive(Clone)]
pub struct Session<'a>(pub Run<'a>);

impl<'a> Session<'a> {
    /// Loads `program`, and pauses before its first instruction.
    pub fn start(program: &'a Program, options: &SessionOptions) -> Result<Session<'a>, Error> {
        Run::start(program, options).map(Session)
    }

    /// See [`Capture::resume`].
    pub fn resume(
        program: &'a Program,
        capture: &Capture,
        options: &SessionOptions,
    ) -> Result<Session<'a>, Error> {
        capture.resume(program, options).map(Session)
    }

    /// The machine, as it stands.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// Runs to the end.
    pub fn finish(&mut self, console: &mut dyn Console) -> Ending {
        self.0.finish(&mut (), console)
    }

    /// See [`view::trace`].
    pub fn trace(&mut self, console: &mut dyn Console, out: &mut dyn Write) -> Ending {
        view::trace(self, console, out)
    }

    /// See [`dump::dump_now`].
    pub fn dump(&mut self, at: String, detail: Detail) -> StopDump {
        dump::dump_now(self, at, detail)
    }

    /// See [`view::draw_at`].
    pub fn draw_at(
        &mut self,
        stops: &[StopAt],
        detail: Detail,
        console: &mut dyn Console,
    ) -> Result<(Drawing, Option<Error>), Error> {
        view::draw_at(self, stops, detail, console)
    }

    /// See [`dump::dump_at`].
    pub fn dump_at(
        &mut self,
        stops: &[StopAt],
        detail: Detail,
        console: &mut dyn Console,
    ) -> Result<(Dump, Option<Error>), Error> {
        dump::dump_at(self, stops, detail, console)
    }

    /// Runs to the end under the frame rules.
    ///
    /// ```
    /// use sparcwalk::{Program, Session, SessionOptions, check::CheckRule};
    /// use sparcwalk::{program::SourceFile, simulator::BufferConsole};
    ///
    /// let source = "
    /// _start: call f
    ///          mov 1, %g1
    ///         ta 0x10
    /// f:      save %sp, -100, %sp
    ///         ret
    ///          restore
    /// ";
    /// let file = SourceFile { name: "odd.s".into(), bytes: source.into() };
    /// let program = Program::from_assembly(&[file], None)?;
    /// let mut session = Session::start(&program, &SessionOptions::default())?;
    /// let report = session.check(&mut BufferConsole::default());
    ///
    /// assert_eq!(report.violations[0].rule, CheckRule::SpMisaligned);
    /// assert_eq!(report.violations[0].place.source.as_deref(), Some("odd.s:5"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn check(&mut self, console: &mut dyn Console) -> CheckReport {
        check::check(self, console)
    }

    /// See [`sweep::sweep`].
    pub fn sweep(
        &mut self,
        make: &dyn Fn() -> Box<dyn Walker>,
        options: &SweepOptions,
        console: &mut dyn Console,
    ) -> Result<Report, Error> {
        sweep::sweep(self, make, options, console)
    }

    /// See [`view::view`].
    ///
    /// ```
    /// use sparcwalk::{Grants, Program, Session, SessionOptions, view::Range};
    /// use sparcwalk::{program::SourceFile, simulator::BufferConsole};
    ///
    /// let file = SourceFile { name: "exit.s".into(), bytes: "_start: mov 1, %g1\n ta 0x10\n".into() };
    /// let program = Program::from_assembly(&[file], None)?;
    /// let mut session = Session::start(&program, &SessionOptions::default())?;
    /// let page = session.view(&Range::default(), &Grants::new([])?, &mut BufferConsole::default())?;
    ///
    /// assert_eq!(page.steps, 0..=2);
    /// assert!(page.html.starts_with("<!doctype html>"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn view(
        &mut self,
        range: &Range,
        grants: &Grants,
        console: &mut dyn Console,
    ) -> Result<Page, Error> {
        view::view(self, range, grants, console)
    }

    /// See [`Capture::of`].
    pub fn capture(&self, at: String) -> Result<Capture, Error> {
        Capture::of(self, at)
    }

    /// See [`image::save_image`].
    pub fn save_image(
        &mut self,
        stop: &StopAt,
        path: &Path,
        options: &SaveOptions,
        console: &mut dyn Console,
    ) -> Result<(), Error> {
        image::save_image(self, stop, path, options, console)
    }

    /// Runs to the end, or to the first difference from Unicorn.
    #[cfg(feature = "unicorn")]
    pub fn crosscheck(
        &mut self,
        console: &mut dyn Console,
    ) -> Result<crate::CrosscheckReport, Error> {
        sparcwalk_crosscheck::crosscheck(self, console)
    }

    /// The counts, pc maps and inline caches of each method that is called `Class.method`.
    pub fn method_reports(&self, name: &str) -> Result<Vec<MethodReport>, Error> {
        let refuse = |cause: String| Error::in_file(&self.program().name, cause);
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

impl<'a> Deref for Session<'a> {
    type Target = Run<'a>;

    fn deref(&self) -> &Run<'a> {
        &self.0
    }
}

impl DerefMut for Session<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}
