//! Finds the instructions that a stop's place stands for.

use std::path::Path;

use sparcwalk_frames::code_map::{Arrival, HOOK_FUNCTION};

use super::Session;
use crate::stop::Place;

impl Session<'_> {
    /// Where a stop's place lies: by symbols and line tables, or else by the code map.
    pub(super) fn arrivals(&self, place: &Place) -> Result<Vec<Arrival>, String> {
        let found = match place {
            Place::Symbol { name, offset: 0 } if name == HOOK_FUNCTION => {
                self.symbols().addresses_of(name)
            }
            Place::Symbol { name, offset: 0 } if self.options.stops_skip_copies => {
                let found = self.symbols().addresses_of(name);
                found.or_else(|_| place.addresses(&self.sources, self.symbols()))
            }
            _ => place.addresses(&self.sources, self.symbols()),
        };
        let cause = match found {
            Ok(addresses) => return Ok(addresses.into_iter().map(Arrival::from).collect()),
            Err(cause) => cause,
        };
        let map = self.walker.code_map();
        let arrivals = match place {
            Place::Symbol { name, offset } => {
                let blobs = map.blobs().filter(|blob| blob.name == *name && offset % 4 == 0);
                let methods = if *offset == 0 { map.method_arrivals(name) } else { Vec::new() };
                blobs.map(|blob| blob.code().start.plus(*offset).into()).chain(methods).collect()
            }
            Place::Line { file, line } => {
                let is_file =
                    |source: &str| Path::new(file).file_name() == Path::new(source).file_name();
                map.line_arrivals(is_file, *line, &self.machine.thread())
            }
            Place::Address(_) => Vec::new(),
        };
        match (arrivals.is_empty(), self.vm(), place) {
            (false, ..) => Ok(arrivals),
            (true, Some(_), Place::Symbol { name, offset: 0 }) => {
                Err(format!("no method is called `{name}`"))
            }
            (true, Some(_), Place::Symbol { .. }) => {
                Err("a method has no offsets; name a line".into())
            }
            _ => Err(cause),
        }
    }
}
