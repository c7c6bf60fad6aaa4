//! The command line: one file for each command, and what they share.

mod check;
mod completions;
mod console;
mod crash;
mod crosscheck;
mod debug;
mod diff;
mod dump;
mod gate;
mod grade;
mod image;
mod init;
mod java;
mod kit;
mod man;
mod method;
mod options;
mod output;
mod progress;
mod record;
mod review;
mod run;
mod save;
mod scenarios;
mod schema;
mod stack;
mod sweep;
mod test;
mod test_results;
mod values;
mod view;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// The status of every command but `run` when it finds a difference or a violation.
const FOUND_FAULT: u8 = 1;
/// Their status when they cannot do their job.
const CANNOT_DO: u8 = 2;
/// The status of `run` in that case, which leaves the small numbers to the guest.
const CANNOT_RUN: u8 = 125;

/// Runs SPARC programs deterministically, with real register windows, and shows their stacks.
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  sparcwalk init                             start a project with a passing scenario
  sparcwalk run fib -- 20                    run a program with an argument
  sparcwalk dump shapes --at bottom          show the frames when `bottom` is reached
  sparcwalk check sum.s                      find the instruction that breaks a frame
  sparcwalk view sum.s -o sum.html           step through it in a browser
  sparcwalk test                             replay ./scenarios against ./snapshots"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Init),
    Run(run::Run),
    Dump(dump::Dump),
    Check(check::Check),
    View(view::View),
    Sweep(sweep::Sweep),
    Stack(stack::Stack),
    Record(record::Record),
    Save(save::Save),
    Test(test::Test),
    Grade(grade::Grade),
    Debug(debug::Debug),
    Method(method::Method),
    Review(review::Review),
    Diff(diff::Diff),
    Crosscheck(crosscheck::Crosscheck),
    Schema(schema::Schema),
    Completions(completions::Completions),
    Man(man::Man),
}

pub fn main() -> ExitCode {
    let is_run = std::env::args_os().nth(1).is_some_and(|command| command == "run");
    let refusal = if is_run { CANNOT_RUN } else { CANNOT_DO };
    let result = match Cli::try_parse() {
        Ok(cli) => match cli.command {
            Command::Init(command) => command.execute(),
            Command::Run(command) => command.execute(),
            Command::Dump(command) => command.execute(),
            Command::Check(command) => command.execute(),
            Command::View(command) => command.execute(),
            Command::Sweep(command) => command.execute(),
            Command::Stack(command) => command.execute(),
            Command::Record(command) => command.execute(),
            Command::Save(command) => command.execute(),
            Command::Test(command) => command.execute(),
            Command::Grade(command) => command.execute(),
            Command::Debug(command) => command.execute(),
            Command::Method(command) => command.execute(),
            Command::Review(command) => command.execute(),
            Command::Diff(command) => command.execute(),
            Command::Crosscheck(command) => command.execute(),
            Command::Schema(command) => command.execute(),
            Command::Completions(command) => command.execute(),
            Command::Man(command) => command.execute(),
        },
        Err(usage) => {
            output::finish(usage.print()).map(|()| if usage.use_stderr() { refusal } else { 0 })
        }
    };
    ExitCode::from(result.unwrap_or_else(|error| {
        output::report_error(&error);
        refusal
    }))
}
