//! What a capture of a crash has besides.

use rangemap::RangeSet;
use serde::{Deserialize, Serialize};
use sparcwalk_dumps::CrashDump;
use sparcwalk_isa::Addr;
use sparcwalk_simulator::Gaps;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schemas", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub(super) struct CapturedCrash {
    /// What its file said.
    pub report: CrashDump,
    /// The start and end of each stretch that may have held memory.
    mapped: Vec<(Addr, Addr)>,
    /// Those that may have held functions whose code is not known.
    unknown_code: Vec<(Addr, Addr)>,
}

impl CapturedCrash {
    pub fn of(report: &CrashDump, gaps: Option<&Gaps>) -> CapturedCrash {
        let list = |set: fn(&Gaps) -> &RangeSet<u64>| {
            let ranges = gaps.into_iter().flat_map(|gaps| set(gaps).iter());
            ranges.map(|range| (Addr(range.start), Addr(range.end))).collect()
        };
        let (mapped, unknown_code) = (list(|gaps| &gaps.memory), list(|gaps| &gaps.code));
        CapturedCrash { report: report.clone(), mapped, unknown_code }
    }

    pub fn gaps(&self) -> Gaps {
        let set = |list: &[(Addr, Addr)]| {
            list.iter().map(|(start, end)| start.0..end.0).filter(|it| !it.is_empty()).collect()
        };
        Gaps { memory: set(&self.mapped), code: set(&self.unknown_code), ..Gaps::default() }
    }
}
