//! How a replay is followed from outside, as by what makes a page of it.

use sparcwalk_analyses::Analyses;
use sparcwalk_session::{Ending, Run, StopIndex, WatchError};
use sparcwalk_simulator::Console;

/// Follows the runs of a scenario, which has one for each captured state.
pub trait Spectator {
    /// A run is about to begin.
    fn attach(&mut self, run: &mut Run<'_>) -> Result<(), WatchError>;

    /// Takes the place of [`Run::advance`]. It may return early, with no stop.
    fn advance(
        &mut self,
        run: &mut Run<'_>,
        analyses: &mut Analyses,
        console: &mut dyn Console,
    ) -> Result<Vec<StopIndex>, Ending>;

    /// The scenario has begun a check of its own.
    fn share_check(&mut self);

    /// The scenario has made a change that no instruction made, as `sentence` says.
    fn edit(&mut self, run: &mut Run<'_>, sentence: String);

    /// The run will go no further.
    fn detach(&mut self, run: &mut Run<'_>);
}
