use std::{path::PathBuf, time::Duration};

use clap::Args;
use serde_json::json;
use sparcwalk::{
    DeclaredStack, Error, SessionOptions, StopAt,
    capture::Capture,
    frames::printable_path,
    isa::{Parsed, Reg},
    record::Recording,
    remote::Remote,
    scenario::{DEFAULT_MAX_STEPS, DumpSpec},
};

use super::{
    console::HostConsole,
    crash::{Crash, Start, program_is_optional},
    options::{Format, Guest, grants},
    output::{GOOD, note, print_json, print_text},
};

/// Write a scenario and its snapshot
///
/// The scenario refers to the program, so `sparcwalk test` checks each new build. It keeps the
/// arguments, the seed and what the guest read from standard input. With --capture it holds the
/// state itself, and replays with no program. `sparcwalk dump --help` explains stops.
#[derive(Args)]
#[command(after_help = "Examples:
  sparcwalk record shapes --at bottom -o scenarios/bottom.json
  sparcwalk record kernel --env bare --stack-use -o scenarios/stacks.json
  sparcwalk record crash --at fault --capture -o bug.json
  sparcwalk record app.elf --crash report.txt -o bug.json
  sparcwalk record shapes --remote localhost:1234 --at bottom -o qemu.json")]
#[command(mut_args = program_is_optional)]
pub struct Record {
    /// Where to stop; give as many as you like
    #[arg(long, required_unless_present_any = ["remote", "stack_use", "crash"], conflicts_with = "crash", num_args = 1.., value_name = "STOP")]
    at: Vec<StopAt>,

    /// The scenario to write; scenarios/X.json gets snapshots/X.snap
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Store the registers, stack, code and symbols instead of the program's path
    #[arg(long)]
    capture: bool,

    /// Also store each task's stack use and each function's frame, over the whole run or --max-steps
    #[arg(long, conflicts_with_all = ["capture", "remote", "crash"])]
    stack_use: bool,

    /// A task's stack, as `sparcwalk stack` takes it
    #[arg(long, value_name = "NAME=START,SIZE", requires = "stack_use", help_heading = "Machine")]
    task_stack: Vec<DeclaredStack>,

    /// Capture from this GDB stub, which runs PROGRAM; with no stop, as it stands
    #[arg(long, value_name = "HOST:PORT", conflicts_with_all = ["arguments", "seed", "max_steps", "crash"])]
    remote: Option<String>,

    /// The longest wait for the stub to answer, or to reach a breakpoint
    #[arg(long, value_name = "SECONDS", default_value_t = 10, requires = "remote")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,

    /// Put the values of variables in the snapshot
    #[arg(long)]
    values: bool,

    /// Put the places that the ABI gives arguments and results in the snapshot
    #[arg(long)]
    places: bool,

    /// Put this register of each frame in the snapshot; give as many as you like
    #[arg(long, value_name = "REG")]
    register: Vec<Reg>,

    /// Put in the snapshot which windows are live and which are spilled
    #[arg(long)]
    residency: bool,

    /// Replace FILE even if it holds more than a recording
    #[arg(long)]
    force: bool,

    /// How to print what was written
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    crash: Crash,

    #[command(flatten)]
    guest: Guest,
}

impl Record {
    pub fn execute(self) -> Result<u8, Error> {
        let options = SessionOptions { stacks: self.task_stack.clone(), ..self.guest.options() };
        let registers = self.register.iter().copied().map(Parsed).collect();
        let (windows, values, places) = (self.residency, self.values, self.places);
        let spec = DumpSpec { windows, values, places, registers };
        let (stops, console, mut notes) = (&self.at, &mut HostConsole::aside(), Vec::new());
        let start = self.crash.load(&self.guest, &Recording::outputs(&self.output))?;
        let recording = match (start, self.remote.clone()) {
            (Start::Crash(crash), _) => {
                let (run, stop) = crash.run(&options)?;
                let capture = Capture::of_walk(&run, stop.to_string(), values)?;
                Recording::of_captures(&run.program().name, vec![capture], &spec)?
            }
            (Start::Program(program), Some(address)) => {
                let remote = Remote { address, timeout: Duration::from_secs(self.timeout.into()) };
                let name = program.name.clone();
                Recording::of_captures(&name, remote.capture(program, &options, stops)?, &spec)?
            }
            (Start::Program(program), None) if self.capture => {
                Recording::by_capture(&program, &options, stops, &spec, console)?
            }
            (Start::Program(program), None) => {
                let (files, stack_use) = (self.guest.files(), self.stack_use);
                let recording = Recording::by_reference(
                    &program, files, &options, stops, &spec, stack_use, console,
                )?;
                notes.extend(self.needed_by_test(&recording, &options)?);
                recording
            }
        };
        self.save(&recording, notes)
    }

    /// What a scenario cannot grant itself.
    fn needed_by_test(
        &self,
        recording: &Recording,
        options: &SessionOptions,
    ) -> Result<Option<String>, Error> {
        let here = grants([])?;
        let files = self.guest.files().iter().chain(&options.code_maps);
        let files = files.chain(options.image.iter().map(|image| &image.file));
        let elsewhere = files.filter(|file| here.check(file).is_err());
        let folders = elsewhere.filter_map(|file| Some(file.canonicalize().ok()?.parent()?.into()));
        let allowed = options.files.allowed.iter().cloned().chain(folders);
        let mut flags: Vec<String> =
            allowed.map(|it| format!("--allow {}", printable_path(&it))).collect();
        flags.dedup();
        flags.extend(
            options.files.sysroot.iter().map(|it| format!("--sysroot {}", printable_path(it))),
        );
        let last = recording.last_step();
        flags.extend((last >= DEFAULT_MAX_STEPS).then(|| format!("--max-steps {}", 2 * last)));
        Ok((!flags.is_empty()).then(|| format!("replay it with `test {}`", flags.join(" "))))
    }

    fn save(&self, recording: &Recording, mut notes: Vec<String>) -> Result<u8, Error> {
        let snapshot =
            recording.save(&self.output, &self.guest.options().files.allowed, self.force)?;
        let (scenario, snapshot) = (printable_path(&self.output), printable_path(&snapshot));
        let stops = recording.stops();
        notes.extend(recording.shortfalls());
        notes.iter().for_each(note);
        if self.format == Format::Json {
            return print_json(&json!({
                "format": 1, "scenario": scenario, "snapshot": snapshot, "notes": notes, "stops": stops,
            })).map(|()| 0);
        }
        for stop in stops {
            print_text(format_args!("at {}: {} frames\n", stop.at, stop.stack.frames.len()))?;
        }
        print_text(format_args!("{GOOD}wrote{GOOD:#} {scenario} and {snapshot}\n")).map(|()| 0)
    }
}
