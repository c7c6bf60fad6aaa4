use std::path::PathBuf;

use clap::{Args, ValueEnum};
use sparcwalk::stack_use::{Annotations, Budget, StackUse, TaskUse};
use sparcwalk::{DeclaredStack, Ending, Error, Run, SessionOptions};

use super::{
    CANNOT_DO, FOUND_FAULT,
    console::HostConsole,
    options::Guest,
    output::{note, print_json, print_text, report_ending},
};

/// Run a program, and print each task's stack use and each function's frame
///
/// Exits with 1 if a task uses more than its budget. Otherwise exits with 0 if the program exits
/// or reaches --max-steps, and with 2 if it faults. The guest's own output goes to standard error.
#[derive(Args)]
#[command(after_help = "Examples:
  sparcwalk stack shapes --budget 4096
  sparcwalk stack kernel --env bare --max-steps 5000000 --budget 80% --budget TM=2048
  sparcwalk stack kernel --env bare --format annotations > stack.json
  sparcwalk stack kernel --env bare --annotations stack.json --format svg > stack.svg")]
pub struct Stack {
    /// The most that every task, or the one named, may use: bytes, or a share such as 80%
    #[arg(long, value_name = "[NAME=]BYTES")]
    budget: Vec<Budget>,

    /// A JSON file that states the depths of recursions and the targets of indirect calls
    #[arg(long, value_name = "FILE")]
    annotations: Option<PathBuf>,

    /// A task's stack, where the run does not show its bounds; START is its lowest address, as SYMBOL[+OFFSET] or 0xADDRESS
    #[arg(long, value_name = "NAME=START,SIZE", help_heading = "Machine")]
    task_stack: Vec<DeclaredStack>,

    /// How to print the report; `annotations` gives the targets that the run's indirect calls had
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    guest: Guest,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
    Svg,
    Annotations,
}

impl Stack {
    pub fn execute(self) -> Result<u8, Error> {
        let program = self.guest.load()?;
        let annotations = self.annotations.as_deref().map(Annotations::read).transpose()?;
        let options = SessionOptions { stacks: self.task_stack.clone(), ..self.guest.options() };
        let measured =
            StackUse::measure(Run::start(&program, &options)?, &mut HostConsole::aside());
        let mut report = (measured.report(&annotations.unwrap_or_default()))
            .map_err(|cause| Error::in_file(self.annotations.unwrap_or_default(), cause))?;
        report.apply(&self.budget).map_err(|cause| Error::in_file(&program.name, cause))?;
        match self.format {
            Format::Text => print_text(&report)?,
            Format::Json => print_json(&report)?,
            Format::Svg => print_text(report.svg())?,
            Format::Annotations => print_json(&measured.seen_targets())?,
        }
        let unjudged = report.tasks.iter().filter(|task| task.budget.is_none());
        if self.budget.iter().any(Budget::is_for_all) {
            for TaskUse { name, .. } in unjudged {
                let name = sparcwalk::frames::printable(name);
                note(format_args!("no budget holds for {name}, since its size is unknown"));
            }
        }
        let is_cut_short = match measured.run.ending() {
            Some(Ending::Exited(_)) | None => false,
            Some(Ending::StepLimit(_)) if options.max_steps.is_some() => false,
            Some(ending) => {
                report_ending(&measured.run, ending);
                true
            }
        };
        Ok(match is_cut_short {
            _ if report.tasks.iter().any(TaskUse::is_over_budget) => FOUND_FAULT,
            true => CANNOT_DO,
            false => 0,
        })
    }
}
