//! The `expect` step: what the author knows from the specification.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use sparcwalk_dumps::{Detail, FrameDump, WindowDump};
use sparcwalk_session::{Ending, Run, dump::dump_now};
use sparcwalk_walker::{FrameKind, Location, Rule, without_clone_suffix};

use super::{
    checks::Check,
    error::{StepError, StepResult},
    excerpt,
    expect_frame::{InFrame, RuntimeWalk},
    expression::{Expression, nth_frame},
    misses::Misses,
    software_steps::ExpectSoftware,
};

/// Each field that is given must hold. Lists cover every frame, youngest first.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, default)]
pub(super) struct Expect {
    /// The function of each frame; `??` if it has no name.
    frames: Option<Vec<String>>,
    /// The kind of each frame.
    kinds: Option<Vec<FrameKind>>,
    /// The size of each frame in bytes; `null` if it is unknown.
    sizes: Option<Vec<Option<u64>>>,
    /// Where each frame's window is.
    windows: Option<Vec<Residency>>,
    /// The frames that are deoptimized, by number.
    deoptimized: Option<Vec<usize>>,
    /// What single frames hold.
    in_frame: Vec<InFrame>,
    /// What the runtime's own walk gives.
    runtime_walk: Option<RuntimeWalk>,
    /// What the VM's own stack holds.
    software: Option<ExpectSoftware>,
    /// Why the walk ends.
    end: Option<String>,
    /// The rules that are broken, in the order of their frames; those of a software stack last.
    violations: Option<Vec<Rule>>,
    /// Pairs of expressions that are equal.
    values: IndexMap<Expression, Expression>,
    /// Where registers live, such as `"frame 1 %l0": "window"`.
    homes: IndexMap<Expression, Whereabouts>,
    /// Validity checks to call, each with its answer.
    pub checks: Vec<Check>,
    /// All that the guest has written to standard output.
    output: Option<String>,
    /// The exit status, or 128 plus the signal of a fault.
    status: Option<u8>,
    /// How many windows have been spilled.
    spills: Option<u64>,
    /// How many windows have been filled.
    fills: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
enum Residency {
    Live,
    Spilled,
    Missing,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
enum Whereabouts {
    Processor,
    Window,
    SaveArea,
    Stack,
    Nowhere,
}

impl Expect {
    pub fn compare(&self, run: &mut Run<'_>, output: &[u8], misses: &mut Misses) -> StepResult {
        if *self == Expect::default() {
            return Err(StepError::ExpectsNothing);
        }
        self.compare_stack(run, misses);
        for (subject, expected) in &self.values {
            misses.unless_ok(|misses| {
                let found = subject.evaluate(run)?;
                misses.compare_value(&subject.to_string(), expected, found, run)
            });
        }
        for (subject, expected) in &self.homes {
            let (index, reg) =
                subject.as_register().ok_or(StepError::NotARegister(subject.to_string()))?;
            misses.unless_ok(|misses| {
                let found = match nth_frame(index, run)?.1.locate(reg) {
                    Some(Location::Cpu(_) | Location::Float(_)) => Whereabouts::Processor,
                    Some(Location::Window(..)) => Whereabouts::Window,
                    Some(Location::SaveArea(_)) => Whereabouts::SaveArea,
                    Some(Location::Memory(_)) => Whereabouts::Stack,
                    None => Whereabouts::Nowhere,
                };
                misses.compare(&format!("home of {subject}"), Some(expected), &found);
                Ok(())
            });
        }
        for (index, check) in self.checks.iter().enumerate() {
            misses.unless_ok(|misses| check.call(&format!("checks[{index}]"), run, misses));
        }
        self.runtime_walk.iter().for_each(|walk| walk.compare(run, misses));
        if let Some(expected) =
            self.output.as_ref().filter(|it| **it != String::from_utf8_lossy(output))
        {
            misses.0.push(format!("output: {}", excerpt::of_output(expected, output)));
        }
        match (self.status, run.ending().and_then(Ending::status)) {
            (expected, Some(found)) => misses.compare("status", expected.as_ref(), &found),
            (Some(_), None) => misses.0.push("status: the program has not ended".into()),
            (None, None) => {}
        }
        misses.compare("spills", self.spills.as_ref(), &run.stats().spills);
        misses.compare("fills", self.fills.as_ref(), &run.stats().fills);
        Ok(())
    }

    fn compare_stack(&self, run: &mut Run<'_>, misses: &mut Misses) {
        let stack = dump_now(run, String::new(), Detail::Compact).stack;
        let frames = || stack.frames.iter();
        let name = |frame: &FrameDump| frame.function.as_deref().unwrap_or("??").to_owned();
        let names: Vec<String> = frames().map(name).collect();
        let residency = frames().map(|frame| match frame.window {
            WindowDump::Live { .. } => Residency::Live,
            WindowDump::Spilled { .. } => Residency::Spilled,
            WindowDump::Missing => Residency::Missing,
        });
        let of_software = stack.software.iter().flat_map(|software| software.violations());
        let rules = stack.violations.iter().chain(of_software).map(|it| it.rule).collect();
        self.software.iter().for_each(|software| software.compare(stack.software.as_ref(), misses));
        let is_same_function = |(frame, (name, expected)): (&FrameDump, (&String, &String))| {
            name == expected
                || frame.managed.is_none()
                    && without_clone_suffix(name) == without_clone_suffix(expected)
        };
        let differs = |expected: &&Vec<String>| {
            expected.len() != names.len()
                || !frames().zip(names.iter().zip(*expected)).all(is_same_function)
        };
        misses.compare("frames", self.frames.as_ref().filter(differs), &names);
        misses.compare("kinds", self.kinds.as_ref(), &frames().map(|frame| frame.kind).collect());
        misses.compare("sizes", self.sizes.as_ref(), &frames().map(|frame| frame.size).collect());
        misses.compare("windows", self.windows.as_ref(), &residency.collect());
        misses.compare("end", self.end.as_ref(), &stack.end);
        misses.compare("violations", self.violations.as_ref(), &rules);
        let is_deoptimized = |it: &FrameDump| it.managed.as_ref().is_some_and(|it| it.deoptimized);
        let deoptimized = (0..names.len()).filter(|index| is_deoptimized(&stack.frames[*index]));
        misses.compare("deoptimized", self.deoptimized.as_ref(), &deoptimized.collect());
        for frame in &self.in_frame {
            misses.unless_ok(|misses| frame.compare(&stack.frames, run, misses));
        }
    }
}
