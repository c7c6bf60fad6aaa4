//! What a run looks for. Only a run that looked for a finding can say that it is gone.

use sparcwalk_analyses::{
    check::{Interrupts, Perturbation},
    sweep::{BuiltIn, SweepOptions},
};
use sparcwalk_session::{Moment, Place, StopAt};

/// A command, and the options that choose what it looks for.
#[derive(Clone, Debug)]
pub struct Scope {
    /// What a baseline must be for.
    pub(super) command: String,
    /// As they are written on a command line.
    pub(super) options: String,
    /// A sweep's options take from what it looks for, and those of `check` add to it.
    options_narrow: bool,
    /// Why another run with the same options may find more.
    pub(super) partial: Option<&'static str>,
    pub(super) allows_refused: bool,
}

const MOVING_STOP: &str = "a step or an address means another place in each build";

fn moves(stop: &StopAt) -> bool {
    matches!(stop.moment, Moment::Step(_) | Moment::Arrival(Place::Address(_), _))
}

impl Scope {
    /// That of `check`, perturbed or not.
    pub fn of_check(perturbation: Option<&Perturbation>) -> Scope {
        let (mut words, mut partial) = (Vec::new(), None);
        if let Some(Perturbation { windows, interrupts }) = perturbation {
            let counts: Vec<String> = windows.iter().map(|it| it.get().to_string()).collect();
            words.push(format!("--perturb --counts {}", counts.join(",")));
            if let Some(Interrupts { from, to, number }) = interrupts {
                words.push(format!("--from {from} --to {to}"));
                words.extend(number.map(|number| format!("--interrupt {number}")));
                partial = (moves(from) || moves(to)).then_some(MOVING_STOP);
            }
        }
        let (command, options) = ("check".to_owned(), words.join(" "));
        Scope { command, options, options_narrow: false, partial, allows_refused: false }
    }

    /// That of `sweep`.
    pub fn of_sweep(walker: &BuiltIn, options: &SweepOptions, allows_refused: bool) -> Scope {
        let SweepOptions { from, until, plan, shard, .. } = options;
        let mut words: Vec<String> =
            plan.within.iter().map(|it| format!("--within {it}")).collect();
        words.sort();
        words.extend(from.iter().map(|stop| format!("--from {stop}")));
        words.extend(until.iter().map(|stop| format!("--until {stop}")));
        words.extend(plan.pcs.map(|pcs| format!("--pcs {}", <&str>::from(pcs))));
        words.extend(allows_refused.then(|| "--allow-refused".to_owned()));
        let corrupts = plan.corrupt.is_some();
        let reasons = [
            (shard.is_some(), "this is one shard"),
            (plan.every.is_some_and(|every| every.get() > 1), "--every leaves points out"),
            (corrupts, "--corrupt tries only some damage"),
            (from.iter().chain(until).any(moves), MOVING_STOP),
        ];
        Scope {
            command: format!("sweep --walker {walker}{}", if corrupts { " --corrupt" } else { "" }),
            options: words.join(" "),
            options_narrow: true,
            partial: reasons.into_iter().find_map(|(holds, reason)| holds.then_some(reason)),
            allows_refused: allows_refused || corrupts,
        }
    }

    /// Whether it looks for all that a run with these `options` did.
    pub(super) fn covers(&self, options: &str) -> bool {
        options == self.options
            || if self.options_narrow { self.options.is_empty() } else { options.is_empty() }
    }
}
