//! Says what a scenario's edits do, for a page that shows each as a step.

use sparcwalk_walker::printable;

use super::format::Step;

impl Step {
    /// `None` if it only runs the program or looks at it. A step that `has_missed` did not go as
    /// the scenario expects.
    pub(super) fn describe(&self, has_missed: bool) -> Option<String> {
        let (deed, refused) = match self {
            Step::Run(_)
            | Step::Execute(_)
            | Step::Finish {}
            | Step::Sweep(_)
            | Step::Capture(_)
            | Step::Check(_)
            | Step::Perturb(_)
            | Step::Expect(_)
            | Step::StackUse(_)
            | Step::Dump(_) => return None,
            Step::Flush {} => ("spills every window but the current one".into(), None),
            Step::Interrupt(level) => (format!("requests an interrupt of level {level}"), None),
            Step::Write(write) => (format!("writes to {}", write.target()), None),
            Step::PatchPc(patch) => {
                (format!("makes frame #{} go on at another pc", patch.frame), patch.refused)
            }
            Step::Mark(name) => (format!("marks {name} for deoptimization"), None),
            Step::Deoptimize(it) => {
                let deed = "its return is turned aside to its deopt handler";
                (format!("deoptimizes frame #{}: {deed}", it.frame), it.refused)
            }
            Step::Unpack(unpack) => {
                let deed = "unpacks the compiled frame into an interpreter frame for each scope";
                (deed.into(), unpack.refused)
            }
            Step::MakeWalkable(make) => {
                ("flushes the windows and gives the thread's anchor its pc".into(), make.refused)
            }
            Step::Relocate(_) => ("points every root of an object at its new place".into(), None),
            Step::FollowForwarders(it) => {
                ("follows the forwarders in the VM's own stacks".into(), it.refused)
            }
            Step::Convert(it) => ("makes the VM's top frame an interpreted one".into(), it.refused),
            Step::AddCode(add) => ("adds entries to the code map".into(), add.refused),
            Step::RemoveCode(name) => (format!("takes {name} out of the code map"), None),
        };
        Some(printable(&match refused {
            Some(rule) if has_missed => {
                format!("The scenario expects an edit to break `{}`, and it does not.", rule.name())
            }
            None if has_missed => {
                "The scenario tries an edit, which does not go as it expects.".into()
            }
            Some(rule) => {
                format!("The scenario tries an edit that is refused: {}.", rule.meaning())
            }
            None => format!("The scenario {deed}."),
        }))
    }
}
