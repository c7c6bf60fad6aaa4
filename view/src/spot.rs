//! Where in the source a frame stands, with all that stepping by lines must know of that.

use rustc_hash::FxHashMap;
use serde::Serialize;
use sparcwalk_dumps::FrameDump;
use sparcwalk_isa::{Addr, Op, Reg};
use sparcwalk_session::Run;

use crate::{
    listing::{Line, Listing},
    narrate::decoded_at,
};

/// `Spot` in `page/types.d.ts`.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Spot {
    /// `None` if the page lacks its source.
    pub line: Option<Line>,
    /// Where its row of a DWARF line table begins.
    row: Option<Addr>,
    /// It is the first instruction of that row, or of its line.
    begins: bool,
    is_stmt: bool,
    /// It is in the first row of its function, which builds the frame.
    is_prologue: bool,
    /// It is the delay slot of a call.
    is_in_call: bool,
    /// Tells one physical function from another.
    function: Option<String>,
    /// The inlined calls around it, outermost first, each with the line of its call.
    inlined: Vec<(String, Option<Line>)>,
    /// How many of those begin here, and so have not yet been stepped into.
    entered: usize,
}

/// Each spot once, so that a moment need only number them.
#[derive(Default)]
pub(crate) struct Spots {
    pub all: Vec<Spot>,
    numbers: FxHashMap<Spot, usize>,
    by_pc: FxHashMap<(Addr, bool), usize>,
}

impl Spots {
    pub fn forget_addresses(&mut self) {
        self.by_pc.clear();
    }

    pub fn of_frame(&mut self, frame: &FrameDump, listing: &mut Listing, run: &Run<'_>) -> usize {
        if frame.managed.is_none() || run.vm().is_none() {
            return self.at(frame.pc.into(), frame.resume.is_some(), listing, run);
        }
        let inlined = frame.inlined.iter().rev().map(|it| (Some(&it.function), &it.source));
        let scopes = [(frame.function.as_ref(), &frame.source)].into_iter().chain(inlined);
        let lines: Vec<Option<Line>> = scopes
            .map(|(title, source)| listing.java_line(title?, source.as_ref()?, run))
            .collect();
        let titles = frame.inlined.iter().rev().map(|it| it.function.clone());
        self.number(Spot {
            line: lines[lines.len() - 1],
            begins: true,
            is_stmt: true,
            is_in_call: frame.resume.is_none() && is_in_call(frame.pc.into(), run),
            function: frame.function.clone(),
            inlined: titles.zip(lines).collect(),
            ..Spot::default()
        })
    }

    /// The spot of native code that executes `pc` next, or `is_calling` from there.
    pub fn at(
        &mut self,
        pc: Addr,
        is_calling: bool,
        listing: &mut Listing,
        run: &Run<'_>,
    ) -> usize {
        if let Some(known) = self.by_pc.get(&(pc, is_calling)) {
            return *known;
        }
        // A dump takes a caller's scopes from the end of its delay slot.
        let scope = if is_calling { pc.plus(7) } else { pc };
        let spot = match run.sources.dwarf().find_map(|info| info.statement(pc, scope)) {
            Some(found) => Spot {
                line: listing.dwarf_line(&found.line, run),
                row: Some(found.start),
                begins: found.start == pc,
                is_stmt: found.is_stmt,
                is_prologue: found.is_prologue,
                is_in_call: is_in_call(pc, run),
                function: found.function.map(|start| start.to_string()),
                inlined: (found.inlined.iter())
                    .map(|(copy, call)| {
                        (copy.to_string(), call.as_ref().and_then(|it| listing.dwarf_line(it, run)))
                    })
                    .collect(),
                entered: found.entered,
            },
            None => Spot {
                line: listing.line_at(pc, run),
                begins: listing.line_at(pc, run) != listing.line_at(pc.offset(-4), run),
                is_stmt: true,
                is_in_call: is_in_call(pc, run),
                ..Spot::default()
            },
        };
        let number = self.number(spot);
        self.by_pc.insert((pc, is_calling), number);
        number
    }

    fn number(&mut self, spot: Spot) -> usize {
        *self.numbers.entry(spot).or_insert_with_key(|spot| {
            self.all.push(spot.clone());
            self.all.len() - 1
        })
    }
}

fn is_in_call(pc: Addr, run: &Run<'_>) -> bool {
    let owner = decoded_at(pc.offset(-4), &run.machine.thread());
    owner.is_some_and(|it| it.op() == Op::Call || it.op() == Op::Jmpl && it.rd() == Reg::O7)
}
