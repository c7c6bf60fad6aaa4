//! Finds the instructions that a stop's place stands for.

use std::path::Path;

use sparcwalk_walker::code_map::{Added, Arrival, Blob, CodeMap, HOOK_FUNCTION, Method};

use crate::{Run, StopError, stop::Place};

/// Where a stop's place lies: by symbols and line tables, or else by the code map.
pub(crate) fn arrivals(run: &Run<'_>, place: &Place) -> Result<Vec<Arrival>, StopError> {
    let with_copies = || place.addresses(&run.sources, run.symbols());
    let found = match place {
        Place::Symbol { name, offset: 0 } if name == HOOK_FUNCTION => {
            Ok(run.symbols().addresses_of(name)?)
        }
        Place::Symbol { name, offset: 0 } if run.options().stops_skip_copies => {
            run.symbols().addresses_of(name).or_else(|_| with_copies())
        }
        _ => with_copies(),
    };
    let cause = match found {
        Ok(addresses) => return Ok(addresses.into_iter().map(Arrival::from).collect()),
        Err(cause) => cause,
    };
    let map = run.walker.code_map();
    let arrivals = match place {
        Place::Symbol { name, offset } => {
            let blobs = map.blob_named(name).into_iter().filter(|_| offset % 4 == 0);
            let methods = if *offset == 0 { map.method_arrivals(name) } else { Vec::new() };
            blobs.map(|blob| blob.code().start.plus(*offset).into()).chain(methods).collect()
        }
        Place::Line { file, line } => {
            map.line_arrivals(|source| is_same_file(file, source), *line, &run.machine.thread())
        }
        Place::Address(_) => Vec::new(),
    };
    match (arrivals.is_empty(), run.vm(), place) {
        (false, ..) => Ok(arrivals),
        (true, Some(_), Place::Symbol { name, offset: 0 }) => {
            Err(StopError::NoMethod(name.clone()))
        }
        (true, Some(_), Place::Symbol { .. }) => Err(StopError::OffsetInMethod),
        _ => Err(cause),
    }
}

fn is_same_file(file: &str, source: &str) -> bool {
    Path::new(file).file_name() == Path::new(source).file_name()
}

/// Whether `place` may have moved, now that `entries` have come into `map` or gone from it.
///
/// This looks at those entries alone, where [`arrivals`] searches the whole map.
pub(crate) fn may_move(place: &Place, entries: &Added, map: &CodeMap) -> bool {
    let is_meant = |method: &Method| match place {
        Place::Symbol { name, .. } => method.is_called(name),
        Place::Line { file, line } => {
            method.source.as_ref().is_some_and(|source| is_same_file(file, source))
                && method.lines.iter().any(|start| start.line == *line)
        }
        Place::Address(_) => false,
    };
    let may_hold = |blob: &Blob| {
        let is_interpreter = !(blob.method_entries.is_empty() && blob.bytecode_entries.is_empty());
        let methods = blob.positions.iter().map(|it| &it.state.method).chain(&blob.method);
        is_interpreter
            || matches!(place, Place::Symbol { name, .. } if *name == blob.name)
            || methods.filter_map(|name| map.method(name)).any(is_meant)
    };
    entries.methods.iter().any(|it| is_meant(it)) || entries.blobs.iter().any(|it| may_hold(it))
}
