//! The failed walks that share a cause, with what a bug report needs.

use std::{fmt, path::Path};

use serde::Serialize;
use sparcwalk_dumps::{SourceInfo, SourceLine};
use sparcwalk_isa::{Addr, disassemble};
use sparcwalk_session::Run;
use sparcwalk_walker::{Target, printable};

use super::{Cause, Failure, LoadedCode, Situation, Tables};

/// How many instructions are shown on each side of the one at which the walk fails.
const AROUND: i64 = 4;
/// The text names this many functions of a group.
const FUNCTIONS_SHOWN: usize = 6;
/// A line of source is cut to this many characters.
const LONGEST_LINE: usize = 200;

/// The walks that fail in the same way in the same situation, in whatever function.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Group {
    /// What is the matter.
    #[serde(flatten)]
    pub cause: Cause,
    /// What the frame that the walker failed to leave was doing.
    pub situation: Situation,
    /// How the unwind tables alone fare there, if the walker may read them.
    pub tables: Option<Tables>,
    /// How many walks fail so.
    pub points: u64,
    /// The functions of that frame, the one with most points first.
    pub functions: Vec<FunctionCount>,
    /// The first of the walks. All that follows is of the frame that it failed to leave.
    pub first: Failure,
    /// Its pc.
    #[serde(skip)]
    pub(crate) pc: Addr,
    /// The code around that.
    pub instructions: Vec<ShownInstruction>,
    /// Its source line.
    pub source: Option<SourceLine>,
    /// The text of that line, if its file could be read.
    pub source_text: Option<String>,
    /// The row of the unwind tables in force.
    pub unwind_row: Option<String>,
    /// A command that makes this one walk again. The command line sets it.
    pub command: Option<String>,
}

/// A function's share of a [`Group`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct FunctionCount {
    /// Its name, or its address if it has none.
    pub function: String,
    /// How many walks fail there.
    pub points: u64,
}

/// One line of a disassembly.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct ShownInstruction {
    /// Its address.
    pub pc: String,
    /// Its symbol and offset.
    pub place: Option<String>,
    /// The instruction.
    pub text: String,
    /// Whether the frame stands at it.
    pub current: bool,
}

/// The instructions around `pc`, as far as they are in its routine.
pub(crate) fn listing(pc: Addr, target: &impl Target, code: &LoadedCode) -> Vec<ShownInstruction> {
    let show = |at: Addr| {
        (code.routine_at(at) == code.routine_at(pc) && at.is_aligned(4)).then_some(())?;
        let text = disassemble(target.code_at(at).and(target.read_u32(at))?, at.0, target.arch());
        Some(ShownInstruction {
            pc: at.to_string(),
            place: code.describe(at),
            text,
            current: at == pc,
        })
    };
    (-AROUND..=AROUND).filter_map(|index| show(pc.offset(4 * index))).collect()
}

impl Group {
    /// Finds its source line in what `run` has loaded, unless other code has taken the place.
    pub(crate) fn find_source(&mut self, run: &Run<'_>, code: &LoadedCode) {
        let place = self.instructions.iter().find(|it| it.current).map(|it| &it.place);
        if place == Some(&code.describe(self.pc)) {
            self.source = run.sources.line(self.pc);
        }
    }

    /// Adds the text of its source line. `read` gives a file that the program does not hold.
    pub fn quote_source(&mut self, run: &Run<'_>, read: impl FnOnce(&Path) -> Option<Vec<u8>>) {
        let quote = |source: &SourceLine| {
            let file = run.sources.text(self.pc)?;
            let bytes =
                file.contents.map(<[u8]>::to_vec).or_else(|| read(Path::new(&file.path)))?;
            let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
            let mut lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']);
            let line = lines.nth(source.line.checked_sub(1)? as usize)?.trim().replace('\t', " ");
            Some(printable(&line.chars().take(LONGEST_LINE).collect::<String>()))
        };
        self.source_text = self.source.as_ref().and_then(quote);
    }

    /// Where its walks fail: one function, or how many.
    pub(crate) fn place(&self) -> String {
        match &self.functions[..] {
            [only] => only.function.clone(),
            all => format!("{} functions", all.len()),
        }
    }

    pub(crate) fn function_list(&self) -> String {
        let shown = self.functions.iter().take(FUNCTIONS_SHOWN);
        let names: Vec<_> = shown.map(|it| format!("{} ({})", it.function, it.points)).collect();
        names.join(", ") + if self.functions.len() > FUNCTIONS_SHOWN { ", ..." } else { "" }
    }

    /// How the tables fare, unless the situation says it.
    pub(crate) fn tables_to_show(&self) -> Option<Tables> {
        self.tables.filter(|_| self.situation != Situation::NoUnwindEntry)
    }

    /// The source line, the instructions and the row.
    pub(crate) fn write_code(&self, f: &mut dyn fmt::Write) -> fmt::Result {
        if let Some(SourceLine { file, line }) = &self.source {
            let text = self.source_text.as_ref().map_or(String::new(), |text| format!(": {text}"));
            writeln!(f, "  source: {}:{line}{text}", printable(file))?;
        }
        let label = |it: &ShownInstruction| it.place.clone().unwrap_or_else(|| it.pc.clone());
        let width = self.instructions.iter().map(|it| label(it).chars().count()).max().unwrap_or(0);
        for it in &self.instructions {
            let mark = if it.current { '>' } else { ' ' };
            writeln!(f, "  {mark} {:width$}   {}", label(it), it.text)?;
        }
        self.unwind_row.iter().try_for_each(|row| writeln!(f, "  unwind row: {row}"))
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.cause.heading(&self.place(), self.points))?;
        self.first.write_walk(f)?;
        self.situation.meaning().into_iter().try_for_each(|it| writeln!(f, "  where: {it}"))?;
        if self.functions.len() > 1 {
            writeln!(f, "  functions: {}", self.function_list())?;
        }
        self.write_code(f)?;
        if let Some(tables) = self.tables_to_show() {
            writeln!(f, "  unwind tables: {}", tables.meaning())?;
        }
        self.command.iter().try_for_each(|line| writeln!(f, "  reproduce: {}", printable(line)))
    }
}
