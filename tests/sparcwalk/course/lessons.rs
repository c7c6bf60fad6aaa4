//! The lessons' plot, and grading. `scenarios` replays the lessons themselves.

use std::{fmt::Write, fs};

use crate::project::{Project, each, repository};

/// The spills of the lesson's `fib(12)`, from the rule alone: one window always stays invalid.
fn predicted_spills(windows: u64) -> u64 {
    fn call(n: u64, live: &mut u64, most: u64) -> u64 {
        let spills = u64::from(*live == most);
        *live = most.min(*live + 1);
        let below = if n < 2 { 0 } else { call(n - 1, live, most) + call(n - 2, live, most) };
        *live = 1.max(*live - 1);
        spills + below
    }
    // `_start` and `main` hold a window each.
    call(12, &mut 2, windows - 1)
}

fn plot(points: &[(u64, u64)]) -> String {
    let mut svg = String::from(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 640 320\" role=\"img\" \
         font-family=\"sans-serif\" font-size=\"14\" text-anchor=\"middle\">\n\
         <title>Spills of fib(12) against the number of windows</title>\n\
         <rect width=\"640\" height=\"320\" fill=\"#fff\"/>\n\
         <text x=\"320\" y=\"24\" font-size=\"16\">Spills in the 465 calls of fib(12)</text>\n\
         <text x=\"320\" y=\"310\">windows</text>\n\
         <path d=\"M30 270H610\" stroke=\"#444\"/>\n",
    );
    for (windows, spills) in points {
        let (x, top) = (60 + 40 * (windows - 3), 270 - spills * 210 / points[0].1);
        let bar = format!("x=\"{}\" y=\"{top}\" width=\"28\" height=\"{}\"", x - 14, 270 - top);
        writeln!(svg, "<rect {bar} fill=\"#2b6cb0\"/>").unwrap();
        writeln!(svg, "<text x=\"{x}\" y=\"{}\">{spills}</text>", top - 6).unwrap();
        writeln!(svg, "<text x=\"{x}\" y=\"288\">{windows}</text>").unwrap();
    }
    svg + "</svg>\n"
}

#[test]
fn the_plot_of_spills_is_true() {
    let project = Project::new();
    project.copy("scenarios/lessons/8-window-count.s", "a.s");
    let measure = |windows| {
        let run = project.sparcwalk(&format!("run a.s --windows {windows} --format json")).json();
        assert_eq!(run["stats"]["spills"], predicted_spills(windows), "{windows} windows");
        (windows, predicted_spills(windows))
    };
    let svg = plot(&(3..=16).map(measure).collect::<Vec<_>>());
    let shown = fs::read_to_string(repository().join("docs/lessons/spills.svg"));
    assert!(shown.is_ok_and(|shown| shown == svg), "docs/lessons/spills.svg should be:\n{svg}");
}

#[test]
fn one_scenario_grades_a_folder() {
    let project = Project::new();
    for name in ["sum.json", "driver.s", "sum.s"] {
        project.copy(&format!("scenarios/grading/{name}"), name);
    }
    let model = project.read("sum.s");
    project.write("in/right.s", &model).write("in/notes.txt", "");
    project.write("in/folder/sum.m", &model).write("in/folder/sum.s", &model);
    project.write("in/clobbers.s", model.replace("%o2", "%l0"));
    project.write("in/loops.s", ".global sum\nsum: ba sum\nnop");
    project.write("in/typo.s", model.replace("retl", "rtel"));
    project.write("in/wrong.s", ".global sum\nsum: retl\nnop");
    let report = project.sparcwalk("grade sum.json in --format json").assert(1, &[]).json();
    let expected = [
        ("clobbers.s", "leaf-clobbers-caller"),
        ("folder", "[]"),
        ("loops.s", "looping at"),
        ("right.s", "[]"),
        ("typo.s", "did you mean `retl`"),
        ("wrong.s", "output"),
    ];
    assert_eq!(each(&report["grades"], "submission"), expected.map(|(name, _)| name));
    for (faults, (_, part)) in each(&report["grades"], "faults").iter().zip(expected) {
        assert!(faults.to_string().contains(part), "{faults}");
    }
    project.sparcwalk("grade sum.json in").assert(1, &["pass right.s", "2 of 6 pass"]);
    project
        .copy("scenarios/grading/driver.s", "sum.s")
        .sparcwalk("grade sum.json in")
        .assert(2, &[]);
}

#[test]
fn check_finds_the_small_frame_in_the_exercise_on_locals() {
    let project = Project::new();
    project.copy("scenarios/lessons/5-locals.s", "a.s");
    project.write("a.s", project.read("a.s").replace("-(92 + 4 + 4) & -8", "-96"));
    project.sparcwalk("check a.s").assert(1, &["a.s:3: frame-too-small", "needs 104", "status 24"]);
}
