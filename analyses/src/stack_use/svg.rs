//! A bar for each stack, split by function, against its size.

use std::hash::BuildHasher;

use sparcwalk_walker::printable;

use super::{StackReport, TaskUse};

const MARGIN: f64 = 12.0;
const BAR_WIDTH: f64 = 876.0;
const ROW_HEIGHT: usize = 56;
/// Of the 12-pixel monospaced font.
const LETTER_WIDTH: f64 = 7.3;
const COLOURS: [&str; 6] = ["#9ecae9", "#ffbf79", "#a8dba0", "#f2cf5b", "#d6a5c9", "#9fd4cf"];

fn escaped(text: &str) -> String {
    let text = printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

impl StackReport {
    /// A picture that needs no other file. Each bar is as wide as its own stack.
    pub fn svg(&self) -> String {
        let (width, height) = (BAR_WIDTH + 2.0 * MARGIN, ROW_HEIGHT * self.tasks.len() + 12);
        let rows = self.tasks.iter().enumerate().map(|(row, task)| bar(task, row * ROW_HEIGHT));
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             viewBox=\"0 0 {width} {height}\" font-family=\"monospace\" font-size=\"12\">\n\
             <title>Stack use</title>\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n\
             {}</svg>\n",
            rows.collect::<String>()
        )
    }
}

fn bar(task: &TaskUse, top: usize) -> String {
    let scale = BAR_WIDTH / task.used.max(task.size.unwrap_or(0)).max(1) as f64;
    let (size, y) = (task.size, top + 28);
    let of = size.map_or("bytes, size unknown".to_owned(), |size| format!("of {size} bytes"));
    let budget = task.budget.map_or(String::new(), |budget| format!(", budget {budget}"));
    let ink = if task.is_over_budget() { "#b00020" } else { "black" };
    let mut svg = format!(
        "<text x=\"{MARGIN}\" y=\"{}\" fill=\"{ink}\">{}: {} {of}{budget}</text>\n",
        top + 22,
        escaped(&task.name),
        task.used
    );
    let mut x = MARGIN;
    for (function, count, bytes) in task.runs().into_iter().rev().filter(|run| run.2 > 0) {
        let width = bytes as f64 * scale;
        let colour = COLOURS[rustc_hash::FxBuildHasher.hash_one(function) as usize % COLOURS.len()];
        let (name, fits) = (escaped(function), (function.len() + 1) as f64 * LETTER_WIDTH <= width);
        let frames = if count > 1 { format!(" in {count} frames") } else { String::new() };
        svg += &format!(
            "<rect x=\"{x:.2}\" y=\"{y}\" width=\"{width:.2}\" height=\"24\" fill=\"{colour}\" \
             stroke=\"white\"><title>{name}: {bytes} bytes{frames}</title></rect>\n"
        );
        if fits {
            svg += &format!("<text x=\"{:.2}\" y=\"{}\">{name}</text>\n", x + 4.0, y + 16);
        }
        x += width;
    }
    if let Some(size) = size {
        svg += &format!(
            "<rect x=\"{MARGIN}\" y=\"{y}\" width=\"{:.2}\" height=\"24\" fill=\"none\" \
             stroke=\"#555\"/>\n",
            size as f64 * scale
        );
    }
    if let Some(at) = task.budget.map(|it| it as f64 * scale).filter(|it| *it <= BAR_WIDTH) {
        svg += &format!("<path d=\"M{:.2} {}v30\" stroke=\"#b00020\"/>\n", MARGIN + at, y - 3);
    }
    svg
}
