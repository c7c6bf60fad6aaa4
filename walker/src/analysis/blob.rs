//! Code that a code map describes.

use sparcwalk_isa::Addr;

use super::{
    Analysis, Facts, Recipe, Site, Unwind,
    flow::{Point, Reader},
    from_entry::Convention,
    state::State,
    to_exit,
};
use crate::{
    Function,
    code_map::{Blob, BlobKind, CodeMap},
};

#[derive(Clone, Copy, Debug)]
pub(crate) struct BlobFacts {
    pub start: Addr,
    pub kind: BlobKind,
    pub complete: bool,
    /// A frame here has been deoptimized.
    pub in_deopt_handler: bool,
}

/// A return address that the runtime made up need not lie 8 bytes into its blob.
// Needed for a frame that goes on at the start of a blob. Test:
// `scenarios/managed/safe-for-sender-32.json`.
pub(super) fn blob_of(site: Site, is_call: bool, map: &CodeMap) -> Option<&Blob> {
    let Site::Call(call) = site else { return map.blob_at(site.pc()) };
    let resume = call.plus(8);
    let resumed = map.blob_at(resume).filter(|blob| !is_call || blob.is_deopt_pc(resume));
    resumed.or_else(|| map.blob_at(call))
}

/// Whether a runtime may have a callee return to `pc`, though no call comes before it.
// Needed for an interpreter's return entries. Test:
// `a_runtime_may_return_to_a_label_or_to_code_that_stands_alone`.
fn may_be_planted(pc: Addr, blob: &Blob, reader: &Reader<'_>) -> bool {
    let has_label = reader.symbols.symbol_at(pc).is_some_and(|symbol| symbol.address == pc);
    has_label || blob.names_entry_at(pc) || reader.stands_alone(pc)
}

impl Analysis {
    pub(super) fn analyse_blob(
        &mut self,
        reader: &Reader<'_>,
        blob: &Blob,
        point: Point,
        state: State,
        facts: &mut Facts,
    ) {
        let waiting = matches!(point, Point::InCall(_));
        let pc = if waiting { point.pc().plus(8) } else { point.pc() };
        let prologue = blob.prologue_at(pc);
        let (convention, finished) = match blob.kind {
            BlobKind::Interpreter => (Convention::Interpreter, Recipe::INTERPRETED),
            BlobKind::Adapter => (Convention::Adapter, Recipe::WINDOWED),
            _ => {
                let fixed_size = i32::try_from(blob.frame_size).ok().filter(|size| *size != 0);
                (Convention::Plain, Recipe { fixed_size, ..Recipe::WINDOWED })
            }
        };
        let analysed = || {
            // No branch leads to an interpreter's templates, so only its entries are traced.
            let start =
                prologue.or((blob.kind != BlobKind::Interpreter).then(|| blob.code().start));
            let from_entry = start.and_then(|start| {
                let declared = blob.kind != BlobKind::Interpreter;
                let function =
                    Function { declared, called: true, ..Function::unnamed(start..blob.end.get()) };
                self.paths(reader, &function, convention).get(point)?.recipe
            });
            from_entry.or_else(|| {
                let recipe = to_exit::search(reader, point, state, true).exit()?;
                Some(Recipe { extends_caller: convention != Convention::Plain, ..recipe })
            })
        };
        let recipe = match (prologue, waiting) {
            (Some(_), _) => analysed(),
            (None, true) => Some(finished),
            // Past the prologue, the frame stands until the code is seen to give it up.
            // Needed for an interpreter's templates and compiled methods. Test:
            // `scenarios/managed/deoptimize-32.json`.
            (None, false) => {
                Some(analysed().filter(|recipe| recipe.windows != 1).unwrap_or(finished))
            }
        };
        facts.is_return_site = !facts.planted || may_be_planted(pc, blob, reader);
        facts.unwind = recipe.map(Unwind::Return);
        facts.blob = Some(BlobFacts {
            start: blob.start.get(),
            kind: blob.kind,
            complete: prologue.is_none() && recipe.is_some_and(|recipe| recipe.windows > 0),
            in_deopt_handler: blob.deopt_handler.as_ref().is_some_and(|it| pc >= it.get()),
        });
    }
}
