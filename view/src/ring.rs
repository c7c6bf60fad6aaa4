//! Draws the ring of windows, for the page and for a drawing alike.
//!
//! A window is a band that steps outwards: ins on the inner track, locals across both, outs on the
//! outer. So one window's outs lie over the next one's ins, and `save` goes clockwise.

use std::f64::consts::TAU;

/// The size of the picture, whose centre is the origin.
pub(crate) const WIDTH: f64 = 460.0;
pub(crate) const HEIGHT: f64 = 264.0;

const INNER: f64 = 62.0;
const MIDDLE: f64 = 85.0;
const OUTER: f64 = 108.0;
/// How many turns a window's locals, and the whole of it, reach to each side.
const LOCALS: f64 = 0.24;
const FAR: f64 = 0.73;
/// With more windows than this, there is no room for words.
pub(crate) const MOST_WITH_WORDS: u8 = 12;

/// The fill of an invalid window, which a picture defines once.
pub(crate) const HATCH: &str = r#"<defs><pattern id="hatch" width="6" height="6"
 patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect class="hatch" width="1.6" height="6"/>
</pattern></defs>"#;

/// How one window is drawn. Its label is markup.
#[derive(Clone, Default)]
pub(crate) struct WindowStyle {
    /// `current`, `live`, `invalid` or `free`.
    pub state: &'static str,
    pub label: String,
}

struct Geometry {
    count: u8,
    counts_up: bool,
}

impl Geometry {
    /// A window takes one turn: its locals lie around 0, and its ins and outs around -0.5 and 0.5.
    fn point(&self, window: u8, turn: f64, radius: f64) -> (f64, f64) {
        let position = if self.counts_up { window } else { (self.count - window) % self.count };
        let angle = (f64::from(position) + turn) * TAU / f64::from(self.count);
        (radius * angle.sin(), -radius * angle.cos())
    }

    /// A closed path of arcs, each with its radius and the turns from and to which it runs.
    fn outline(&self, window: u8, arcs: &[(f64, f64, f64)]) -> String {
        let arc = |&(radius, from, to): &(f64, f64, f64)| {
            let [(x0, y0), (x1, y1)] = [from, to].map(|turn| self.point(window, turn, radius));
            let sweep = u8::from(to > from);
            format!("{x0:.1} {y0:.1}A{radius} {radius} 0 0 {sweep} {x1:.1} {y1:.1}")
        };
        format!("M{}Z", arcs.iter().map(arc).collect::<Vec<_>>().join("L"))
    }

    fn text(&self, window: u8, class: &str, turn: f64, radius: f64, text: &str) -> String {
        let (x, y) = self.point(window, turn, radius);
        format!(r#"<text class="{class}" x="{x:.1}" y="{:.1}">{text}</text>"#, y + 4.0)
    }

    /// Outlines of a window's ins, with the outs that they are, and of its locals.
    fn parts(&self, window: u8) -> String {
        let part = |(class, from, to)| {
            let path = self.outline(window, &[(OUTER, from, to), (INNER, to, from)]);
            format!(r#"<path class="part {class}" data-window="{window}" d="{path}"/>"#)
        };
        [("ins", -FAR, FAR - 1.0), ("locals", -LOCALS, LOCALS)].map(part).concat()
    }

    fn window(&self, window: u8, style: &WindowStyle) -> String {
        let band = [
            (OUTER, -LOCALS, FAR),
            (MIDDLE + 1.0, FAR, LOCALS),
            (INNER, LOCALS, -FAR),
            (MIDDLE - 1.0, -FAR, -LOCALS),
        ];
        let mut parts = vec![
            format!(r#"<g class="window {}">"#, style.state),
            format!(r#"<path class="band" d="{}"/>"#, self.outline(window, &band)),
        ];
        if self.count <= MOST_WITH_WORDS {
            parts.push(self.text(window, "number", 0.0, MIDDLE, &format!("w{window}")));
            parts.push(self.text(window, "word", -0.47, (INNER + MIDDLE) / 2.0, "in"));
            parts.push(self.text(window, "word", 0.47, (MIDDLE + OUTER) / 2.0, "out"));
        } else {
            parts.push(self.text(window, "crowded", 0.0, MIDDLE, &window.to_string()));
        }
        let side = match self.point(window, 0.0, 1.0).0 {
            ..-0.1 => "left",
            0.1.. => "right",
            _ => "centre",
        };
        parts.push(self.text(window, &format!("label {side}"), 0.0, OUTER + 11.0, &style.label));
        let [(x0, y0), (x1, y1), (x2, y2)] =
            [(0.0, 3.0), (-0.02, 16.0), (0.02, 16.0)].map(|(turn, inset)| {
                self.point(window, turn * f64::from(self.count) * 1.2, INNER - inset)
            });
        let points = format!("{x0:.1},{y0:.1} {x1:.1},{y1:.1} {x2:.1},{y2:.1}");
        parts.push(format!(r#"<polygon class="pointer" points="{points}"/></g>"#));
        parts.concat()
    }
}

/// The markup of a ring with one style for each window, and `centre` written in its middle.
pub(crate) fn ring(styles: &[WindowStyle], counts_up: bool, centre: &str) -> String {
    let geometry = Geometry { count: styles.len() as u8, counts_up };
    let windows: String = (0..).zip(styles).map(|(n, style)| geometry.window(n, style)).collect();
    format!(
        r#"{windows}<text class="cwp" y="0">{centre}</text><text class="word" y="15">save: clockwise</text>"#
    )
}

/// A ring for the page to fill in.
pub(crate) fn blank_ring(count: u8, counts_up: bool) -> String {
    let (x, y) = (-WIDTH / 2.0, -HEIGHT / 2.0);
    let ring = ring(&vec![WindowStyle::default(); count.into()], counts_up, "");
    let parts: String = (0..count).map(|n| Geometry { count, counts_up }.parts(n)).collect();
    format!(r#"<svg viewBox="{x} {y} {WIDTH} {HEIGHT}" role="img">{HATCH}{ring}{parts}</svg>"#)
}
