use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::Instant,
};

use clap::Args;
use sparcwalk::{
    DeclaredStack, Ending, Error, Run, SessionOptions, StopAt,
    check::{Interrupts, Perturbation, check_perturbed},
    gate::{Findings, Scope},
    simulator::WindowCount,
};

use super::{
    gate::Gate,
    options::{Format, Guest},
    output::report_ending,
    progress::{Counted, with_progress},
    values::window_count,
};

/// Run a program, and report each broken frame rule at the instruction that breaks it
///
/// Exits with 1 if a rule is broken. Otherwise exits with 0 if the program exits, whatever its
/// status, and with 2 if it faults or reaches the step limit. The guest's own output goes to
/// standard error. With --baseline, only a finding that the file does not list counts.
#[derive(Args)]
#[command(after_help = "Examples:
  sparcwalk check sum.s
  sparcwalk check shapes --perturb --format json
  sparcwalk check legacy --baseline check.baseline.json --junit check.xml
  sparcwalk check kernel --env bare --task-stack worker=pool+4096,4096
  sparcwalk check kernel --env bare --perturb --from irq_enable --to irq_enable+12")]
pub struct Check {
    /// Also rerun it with other window counts and with a flush before every instruction
    #[arg(long, help_heading = "Perturbation")]
    perturb: bool,

    /// The window counts to try [default: 3,4,5,8,16,32]
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = window_count)]
    #[arg(requires = "perturb", help_heading = "Perturbation")]
    counts: Option<Vec<WindowCount>>,

    /// Also try one interrupt before each instruction from this stop
    #[arg(long, value_name = "STOP", requires_all = ["perturb", "to"], help_heading = "Perturbation")]
    from: Option<StopAt>,

    /// The last instruction before which to try one
    #[arg(long, value_name = "STOP", requires = "from", help_heading = "Perturbation")]
    to: Option<StopAt>,

    /// The interrupt's level on bare metal [default: one that the kernel handles], or a signal to send a process
    #[arg(long, value_name = "N", requires = "from", help_heading = "Perturbation")]
    interrupt: Option<u8>,

    /// A task's stack, where the run does not show its bounds; START is its lowest address, as SYMBOL[+OFFSET] or 0xADDRESS
    #[arg(long, value_name = "NAME=START,SIZE", help_heading = "Machine")]
    task_stack: Vec<DeclaredStack>,

    /// How to print the report
    #[arg(long, default_value = "text")]
    format: Format,

    #[command(flatten)]
    guest: Guest,

    #[command(flatten)]
    gate: Gate,
}

impl Check {
    pub fn execute(self) -> Result<u8, Error> {
        let program = self.guest.load()?;
        let options = SessionOptions { stacks: self.task_stack.clone(), ..self.guest.options() };
        let perturbation = self.perturbation();
        let scope = Scope::of_check(self.perturb.then_some(&perturbation));
        let baseline = self.gate.prepare(&scope, || self.guest.inputs(&program))?;
        let console = &mut self.gate.console();
        let (session, report) = if self.perturb {
            let start = Instant::now();
            let status = || format!("perturbing for {} s", start.elapsed().as_secs());
            with_progress(status, || check_perturbed(&program, &options, &perturbation, console))?
        } else {
            let (mut run, steps) = (Run::start(&program, &options)?, AtomicU64::new(0));
            let status = || format!("{} steps checked", steps.load(Ordering::Relaxed));
            let mut check = Counted(sparcwalk::check::Check::default(), &steps);
            with_progress(status, || run.finish(&mut check, console));
            let report = check.0.into_report(&run);
            (run, report)
        };
        let findings = Findings::of_check(scope, &report, &session, self.guest.files());
        let status = self.gate.report(findings, baseline, &report, self.format, None)?;
        let cut_short = session.ending().filter(|ending| !matches!(ending, Ending::Exited(_)));
        cut_short.into_iter().for_each(|ending| report_ending(&session, ending));
        Ok(status)
    }

    fn perturbation(&self) -> Perturbation {
        let range = self.from.clone().zip(self.to.clone());
        Perturbation {
            windows: self.counts.clone().unwrap_or(Perturbation::default().windows),
            interrupts: range.map(|(from, to)| Interrupts { from, to, number: self.interrupt }),
        }
    }
}
