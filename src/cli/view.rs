use std::{
    path::{Path, PathBuf},
    sync::{Mutex, PoisonError},
    time::Instant,
};

use clap::{Args, value_parser};
use serde_json::json;
use sparcwalk::{
    Error, Grants, Inputs, SessionOptions, StopAt,
    frames::{dump::Detail, printable_path},
    scenario::{DEFAULT_MAX_STEPS, ReplayOptions},
    suite::snapshot_path,
    view::{DEFAULT_STEPS, MOST_STEPS, Page, Range, view_dump, view_scenario},
    write_atomically,
};

use super::{
    CANNOT_DO, FOUND_FAULT,
    console::HostConsole,
    crash::{Crash, program_is_optional},
    options::{Format, Guest},
    output::{BAD, complain, note, print_json, print_text, report_error},
};

/// Write a page that steps through a run, and works offline in any browser
///
/// PROGRAM may also be a scenario (.json). Exits with 0, with 1 if the page shows a violation, and
/// with 2 if a stop is never reached. The guest's own output goes to standard error.
#[derive(Args)]
#[command(after_help = "Examples:
  sparcwalk view recurse.s --windows 4 -o recurse.html
  sparcwalk view fib --from 'fib#1000' --steps 500 -o fib.html -- 20
  sparcwalk view scenarios/managed/unpack-reexecute-32.json -o deopt.html")]
#[command(mut_args = program_is_optional)]
pub struct View {
    /// The HTML file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Begin at this stop [default: the start, or main if start-up code has no source]
    #[arg(long, value_name = "STOP")]
    from: Option<StopAt>,

    /// End at this stop [default: the end of the run]
    #[arg(long, value_name = "STOP")]
    to: Option<StopAt>,

    /// Cut the page after this many steps
    #[arg(long, value_name = "N", default_value_t = DEFAULT_STEPS)]
    #[arg(value_parser = value_parser!(u64).range(1..=MOST_STEPS))]
    steps: u64,

    /// How to say what was written
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    crash: Crash,

    #[command(flatten)]
    guest: Guest,
}

impl View {
    pub fn execute(self) -> Result<u8, Error> {
        let page = self.page()?;
        write_atomically(&self.output, page.html.as_bytes())?;
        let (file, (first, last)) = (printable_path(&self.output), page.steps.into_inner());
        page.notes.iter().for_each(note);
        page.misses
            .iter()
            .for_each(|it| complain(format_args!("{BAD}not as expected:{BAD:#} {it}")));
        page.unreached.iter().for_each(report_error);
        match self.format {
            Format::Text => {
                page.violations.iter().try_for_each(print_text)?;
                print_text(format_args!("Wrote {file}: steps {first} to {last}.\n"))?;
            }
            Format::Json => print_json(&json!({
                "format": 1,
                "file": file,
                "first_step": first,
                "last_step": last,
                "notes": page.notes,
                "violations": page.violations,
            }))?,
        }
        Ok(match page.unreached {
            Some(_) => CANNOT_DO,
            None if page.violations.is_empty() && page.misses.is_empty() => 0,
            None => FOUND_FAULT,
        })
    }

    fn page(&self) -> Result<Page, Error> {
        let (files, options) = (self.guest.files(), self.guest.options());
        let range = Range {
            from: self.from.clone(),
            to: self.to.clone(),
            steps: self.steps,
            progress: Some(show_progress),
        };
        let grants = self.guest.grants()?;
        if let [path] = files
            && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json"))
            && !self.crash.is_named()
        {
            return self.scenario_page(path, grants, &range);
        }
        let start = self.crash.load(&self.guest, [&self.output])?;
        let ((mut session, stop), console) = (start.session(&options)?, &mut HostConsole::aside());
        match stop.filter(|_| session.crash().is_some()) {
            Some(fault) => {
                let (dump, _) = session.dump_at(&[fault], Detail::Slots, console)?;
                view_dump(Path::new(&session.program().name), &dump)
            }
            None => session.view(&range, &grants, console),
        }
    }

    fn scenario_page(&self, path: &Path, grants: Grants, range: &Range) -> Result<Page, Error> {
        if self.guest.sets_up_a_program() {
            let cause = "a scenario has its own architecture, environment, arguments, \
                         seed, stack, code maps, image and Java options";
            return Err(Error::in_file(path, cause));
        }
        let SessionOptions { windows, max_steps, rules, files, engine, .. } = self.guest.options();
        let max_steps = max_steps.unwrap_or(DEFAULT_MAX_STEPS);
        let replay = ReplayOptions { grants, max_steps, rules, files, engine };
        let mut inputs = Inputs::default();
        inputs.add_scenario(path, &replay)?;
        inputs.add("the snapshot", [snapshot_path(path)]);
        inputs.spare(&self.output)?;
        view_scenario(path, &replay, windows, range)
    }
}

/// Says every two seconds how far a page has come, so a short one is made in silence.
fn show_progress(done: u64, most: u64) {
    static LAST: Mutex<Option<Instant>> = Mutex::new(None);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    if last.get_or_insert_with(Instant::now).elapsed().as_secs() >= 2 {
        *last = None;
        complain(format_args!("Recorded {done} steps of at most {most}..."));
    }
}
