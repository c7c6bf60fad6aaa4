//! The files that a replay reads.

use std::path::{Path, PathBuf};

use sparcwalk_files::folder_of;
use sparcwalk_session::Error;

use super::{ReplayOptions, Replayer, Scenario};
use crate::Inputs;

impl Inputs {
    /// Adds a scenario and the files that it names. Fails if it cannot be read.
    pub(crate) fn add_named_by(&mut self, path: &Path) -> Result<Scenario, Error> {
        self.add("the scenario", [path]);
        let scenario = Scenario::read(path)?;
        let beside = |name: &PathBuf| folder_of(path).join(name);
        self.add("the program", scenario.program_files().iter().map(beside));
        self.add("the code map", scenario.code_map.iter().flat_map(|it| &it.0).map(beside));
        self.add("the image", scenario.image.iter().map(|image| beside(&image.file)));
        Ok(scenario)
    }

    /// Adds all that a replay of a scenario reads. Fails if its program cannot be loaded.
    pub fn add_scenario(&mut self, path: &Path, options: &ReplayOptions) -> Result<(), Error> {
        self.add_libraries(&options.files);
        let scenario = self.add_named_by(path)?;
        if scenario.program.is_some() {
            self.add_loaded(&Replayer::new(path, options).load(&scenario)?);
        }
        Ok(())
    }
}
