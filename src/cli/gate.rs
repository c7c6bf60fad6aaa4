//! The options with which `check` and `sweep` serve as a gate in CI.

use std::{fmt::Display, io, path::PathBuf};

use clap::Args;
use serde::Serialize;
use sparcwalk::{
    Error, Inputs,
    gate::{Baseline, Findings, Outcome, Scope},
    simulator::{Console, Stream},
    suite::inert_in_logs,
};

use super::{
    CANNOT_DO, FOUND_FAULT,
    console::HostConsole,
    options::Format,
    output::{complain, note, print_inert, print_json, print_text},
};

#[derive(Args)]
pub struct Gate {
    /// Let the findings that this file lists pass, matched by rule and function
    #[arg(long, value_name = "FILE", help_heading = "CI")]
    baseline: Option<PathBuf>,

    /// Write the baseline: add the new findings, and remove those that are gone
    #[arg(long, requires = "baseline", help_heading = "CI")]
    update: bool,

    /// Write a JUnit report to this file
    #[arg(long, value_name = "FILE", help_heading = "CI")]
    junit: Option<PathBuf>,

    /// Also print each failure as an annotation for GitHub Actions
    #[arg(long, help_heading = "CI")]
    github: bool,
}

#[derive(Serialize)]
struct Document<'a, R> {
    #[serde(flatten)]
    report: &'a R,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<&'a Outcome>,
}

impl Gate {
    /// Reads the baseline before the run, and refuses an output that is one of the `inputs`.
    pub fn prepare(
        &self,
        scope: &Scope,
        inputs: impl FnOnce() -> Inputs,
    ) -> Result<Baseline, Error> {
        if self.update || self.junit.is_some() {
            let mut inputs = inputs();
            self.baseline.iter().filter(|_| self.update).try_for_each(|it| inputs.spare(it))?;
            inputs.add("the baseline", &self.baseline);
            self.junit.iter().try_for_each(|report| inputs.spare(report))?;
        }
        self.read(scope)
    }

    fn read(&self, scope: &Scope) -> Result<Baseline, Error> {
        match &self.baseline {
            Some(path) => Baseline::read(path, scope, self.update),
            None => Ok(Baseline::empty(scope)),
        }
    }

    /// Prints `report`, with up to `shown` findings as text, writes the files and gives the status.
    pub fn report(
        &self,
        findings: Findings,
        mut baseline: Baseline,
        report: &(impl Display + Serialize),
        format: Format,
        shown: Option<usize>,
    ) -> Result<u8, Error> {
        if self.update {
            // Another shard may have added to it during this run.
            baseline = self.read(findings.scope())?;
        }
        let mut outcome = Outcome::of(findings, &baseline);
        if let Some(path) = self.baseline.as_ref().filter(|_| self.update) {
            outcome.update(&mut baseline);
            baseline.write(path)?;
        }
        self.junit.iter().try_for_each(|path| outcome.write_junit(path))?;
        let annotations = if self.github { outcome.github_annotations() } else { String::new() };
        let compared = self.baseline.as_ref().map(|_| &outcome);
        match format {
            Format::Text => {
                let whole: &dyn Display = compared.map_or(report, |outcome| outcome);
                let text = shown.map_or_else(|| whole.to_string(), |n| format!("{whole:.n$}"));
                print_text(annotations)?;
                print_inert(&text)?;
            }
            Format::Json => {
                annotations.lines().for_each(complain);
                print_json(&Document { report, baseline: compared })?;
            }
        }
        compared.and_then(Outcome::unfinished).into_iter().for_each(|cause| {
            note(format_args!("the baseline cannot pass this run: {cause}"));
        });
        Ok(match outcome.unfinished() {
            _ if outcome.fails() => FOUND_FAULT,
            Some(_) => CANNOT_DO,
            None => 0,
        })
    }

    /// Sends the guest's output to standard error.
    pub fn console(&self) -> impl Console + use<> {
        LogConsole { host: HostConsole::aside(), escapes: self.github, last: 0, has_word: false }
    }
}

/// Keeps GitHub's runner from taking a guest's output, which comes in any pieces, for a command.
struct LogConsole {
    host: HostConsole,
    escapes: bool,
    last: u8,
    /// A `::` after the first word of a line is harmless.
    has_word: bool,
}

impl Console for LogConsole {
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        self.host.read(buf)
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> io::Result<()> {
        if !self.escapes {
            return self.host.write(stream, bytes);
        }
        let mut inert = Vec::with_capacity(bytes.len());
        for &byte in bytes {
            if matches!((self.last, byte, self.has_word), (b':', b':', false) | (b'#', b'[', _)) {
                inert.push(b'\\');
            }
            inert.push(byte);
            self.has_word = byte != b'\n' && (self.has_word || byte.is_ascii_alphanumeric());
            self.last = byte;
        }
        self.host.write(stream, &inert)
    }

    fn notice(&mut self, text: &str) {
        self.host.notice(&inert_in_logs(text));
    }
}
