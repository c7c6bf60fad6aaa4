use std::io::{self, IsTerminal};

use clap::Args;
use serde_json::json;
use sparcwalk::{
    Error,
    frames::printable_path,
    suite::{Pending, find_pending},
};

use super::{
    options::Format,
    output::{NOTEWORTHY, print_json, print_text},
    scenarios::Scenarios,
};

/// Accept or reject the snapshots that a failing `test` has left pending
///
/// On a terminal it asks about each one; elsewhere it lists them.
#[derive(Args)]
#[command(after_help = "Examples:
  sparcwalk review
  sparcwalk review --list --format json
  sparcwalk review scenarios/deep.json --accept
  sparcwalk review --reject")]
pub struct Review {
    #[command(flatten)]
    scenarios: Scenarios,

    /// Only show what is pending
    #[arg(long, group = "verdict")]
    list: bool,

    /// Make each the stored snapshot
    #[arg(long, group = "verdict")]
    accept: bool,

    /// Delete each
    #[arg(long, group = "verdict")]
    reject: bool,

    /// How to print them
    #[arg(long, default_value = "text")]
    format: Format,
}

impl Review {
    pub fn execute(self) -> Result<u8, Error> {
        let pending = find_pending(&self.scenarios.find(None)?, &self.scenarios.grants()?)?;
        let is_text = self.format == Format::Text;
        let is_decided = self.accept || self.reject;
        if pending.is_empty() && is_decided {
            return Err(Error::in_file(&self.scenarios.paths[0], "no snapshot is pending"));
        }
        let asks = is_text && !self.list && io::stdin().is_terminal() && io::stdout().is_terminal();
        let mut listed = Vec::new();
        for one in &pending {
            if is_text && !is_decided {
                print_text(describe(one))?;
            }
            let answer = match (self.accept, self.reject) {
                (true, _) => Answer::Accept,
                (_, true) => Answer::Reject,
                _ if asks => ask()?,
                _ => Answer::Skip,
            };
            let state = match answer {
                Answer::Accept => one.accept().map(|()| "accepted")?,
                Answer::Reject => one.reject().map(|()| "rejected")?,
                Answer::Skip => "pending",
                Answer::Quit => break,
            };
            let (scenario, path) = (printable_path(one.scenario()), printable_path(one.path()));
            if is_text && answer != Answer::Skip {
                print_text(format_args!("{state} {scenario}\n"))?;
            }
            listed.push(
                json!({ "scenario": scenario, "path": path, "state": state, "changes": one.changes }),
            );
        }
        match self.format {
            Format::Json => print_json(&json!({ "format": 1, "snapshots": listed }))?,
            Format::Text if pending.is_empty() => print_text("No snapshot is pending.\n")?,
            Format::Text => {}
        }
        Ok(0)
    }
}

fn describe(pending: &Pending) -> String {
    let lines: Vec<String> = match &pending.changes {
        Some(changes) => changes.iter().map(ToString::to_string).collect(),
        None => pending.snapshot.to_string().lines().skip(2).map(|it| format!("+ {it}")).collect(),
    };
    let lines: String = lines.iter().map(|line| format!("    {line}\n")).collect();
    format!("{NOTEWORTHY}pending{NOTEWORTHY:#} {}\n{lines}", printable_path(pending.scenario()))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Accept,
    Reject,
    Skip,
    Quit,
}

fn ask() -> Result<Answer, Error> {
    loop {
        print_text("[a]ccept, [r]eject, [s]kip or [q]uit? ")?;
        let line = io::stdin().lines().next().transpose();
        let line = line.map_err(|error| Error::in_file("standard input", error))?;
        match line.map(|line| line.trim().to_lowercase()).as_deref() {
            Some("a" | "accept") => return Ok(Answer::Accept),
            Some("r" | "reject") => return Ok(Answer::Reject),
            Some("s" | "skip") => return Ok(Answer::Skip),
            Some("q" | "quit") | None => return Ok(Answer::Quit),
            Some(_) => {}
        }
    }
}
