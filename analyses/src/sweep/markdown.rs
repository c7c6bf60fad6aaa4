//! A report to paste into a tracker.

use std::fmt::{self, Write};

use sparcwalk_walker::printable;

use super::{Group, Report};

/// More backticks than `text` has in a row, and at least `fewest`.
fn fence(text: &str, fewest: usize) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(fewest.max(longest + 1))
}

/// A guest's text, which must not be read as markup.
fn code(text: &str) -> String {
    let (fence, padding) = (fence(text, 1), if text.contains('`') { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", printable(text))
}

fn block(out: &mut String, language: &str, text: &str) -> fmt::Result {
    let fence = fence(text, 3);
    writeln!(out, "\n{fence}{language}\n{}\n{fence}", text.trim_end())
}

impl Report {
    /// The report on `program` as Markdown, with up to `shown` causes.
    pub fn markdown(&self, program: &str, shown: usize) -> String {
        let mut out = String::new();
        // Writing to a string cannot fail.
        _ = self.write_markdown(&mut out, program, shown);
        out
    }

    fn write_markdown(&self, out: &mut String, program: &str, shown: usize) -> fmt::Result {
        let Report { points, exact, refused, wrong, in_transit, .. } = self;
        writeln!(out, "## Stack walks of {} by {}\n", code(program), code(&self.walker))?;
        writeln!(
            out,
            "sparcwalk {} ran the program, and compared each walk with the true stack, which it \
             knows from executing the calls.\n",
            env!("CARGO_PKG_VERSION")
        )?;
        writeln!(out, "| Walks | Exact | Refused | Wrong | In transit |\n|---|---|---|---|---|")?;
        writeln!(out, "| {points} | {exact} | {refused} | {wrong} | {in_transit} |")?;
        if let Some(pcs) = self.pcs {
            writeln!(out, "\nThe walker gives a caller's pc as {}.", pcs.meaning())?;
        }
        for (number, group) in (1..).zip(self.failing_causes().take(shown)) {
            write_group(out, number, group)?;
        }
        match self.failing_causes().count() {
            all if all > shown => writeln!(out, "\n{shown} of {all} causes are shown."),
            _ => Ok(()),
        }
    }
}

fn write_group(out: &mut String, number: usize, group: &Group) -> fmt::Result {
    let situation = group.situation.meaning().map_or(String::new(), |it| format!(" {it}"));
    writeln!(out, "\n### {number}. {}{situation}\n", code(group.cause.name()))?;
    let verb = if group.points == 1 { "walk is" } else { "walks are" };
    let verdict = group.cause.verdict();
    let spread = if group.functions.len() > 1 { format!("{}: ", group.place()) } else { "".into() };
    let functions = code(&group.function_list());
    writeln!(out, "{} {verb} {verdict}, in {spread}{functions}.", group.points)?;
    if let Some(tables) = group.tables_to_show() {
        writeln!(out, "The unwind tables were followed by themselves too: {}.", tables.meaning())?;
    }
    let [mut walk, mut listing] = [String::new(), String::new()];
    group.first.write_walk(&mut walk)?;
    group.write_code(&mut listing)?;
    [walk, listing].iter().filter(|it| !it.is_empty()).try_for_each(|it| block(out, "text", it))?;
    let Some(command) = &group.command else { return Ok(()) };
    writeln!(out, "\nTo reproduce:")?;
    block(out, "sh", &printable(command))
}
