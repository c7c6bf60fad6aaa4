//! The options for class files.

use clap::{Args, ValueEnum};
use sparcwalk::runtime::{self, LARGEST_HEAP, Options};

#[derive(Clone, Copy, ValueEnum)]
enum Tier {
    Interpret,
    Compile,
    Mixed,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Stress {
    Deopt,
    Gc,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mistake {
    OopMap,
    Barrier,
    RegisterShift,
    SavedSp,
}

#[derive(Args)]
pub struct Java {
    /// What executes methods
    #[arg(long, default_value = "mixed", help_heading = "Java")]
    tier: Tier,

    /// Deoptimize or collect as often as can be; give both if you like
    #[arg(long, value_delimiter = ',', help_heading = "Java")]
    stress: Vec<Stress>,

    /// The most MiB of live objects [default: 256]
    #[arg(long, value_name = "MIB", help_heading = "Java")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(LARGEST_HEAP)))]
    heap: Option<u32>,

    /// Put this bug into the runtime, to see how it shows
    #[arg(long, help_heading = "Java")]
    mistake: Option<Mistake>,
}

impl Java {
    pub fn options(&self) -> Options {
        let tier = match self.tier {
            Tier::Interpret => runtime::Tier::Interpret,
            Tier::Compile => runtime::Tier::Compile,
            Tier::Mixed => runtime::Tier::Mixed,
        };
        let [deopt, gc] = [Stress::Deopt, Stress::Gc].map(|it| self.stress.contains(&it));
        let mistake = self.mistake.map(|mistake| match mistake {
            Mistake::OopMap => runtime::Mistake::OopMap,
            Mistake::Barrier => runtime::Mistake::Barrier,
            Mistake::RegisterShift => runtime::Mistake::RegisterShift,
            Mistake::SavedSp => runtime::Mistake::SavedSp,
        });
        Options { tier, stress: runtime::Stress { deopt, gc }, heap: self.heap, mistake }
    }
}
