use serde_json::{Value, json};
use sparcwalk::{
    frames::{
        Abi,
        diff::{Extras, Outline},
        dump::Dump,
    },
    scenario::Snapshot,
};

use crate::project::{Project, repository};

/// What the diff says of two snapshots of one stop, each given as its lines with `;` between.
fn changes(old: &str, new: &str) -> Vec<String> {
    let [old, new] = [old, new].map(|lines| {
        let text = format!("format: 1\nstop: s\n  {}", lines.replace(';', "\n  "));
        text.parse::<Snapshot>().unwrap()
    });
    old.changes(&new).iter().map(|change| change.to_string().replace(" (at s)", "")).collect()
}

#[test]
fn frames_that_come_and_go_do_not_disturb_the_others() {
    let (leaf, call, main) =
        ("frame f: leaf, 0 bytes;", "frame f: native, 96 bytes;", "frame main: native, 104 bytes");
    let (old, new) = (format!("{leaf}{call}{main}"), format!("{leaf}{call}{call}{call}{main}"));
    assert_eq!(changes(&old, &new), ["+ f: 2 frames are new"]);
    assert_eq!(changes(&format!("frame g: leaf, 0 bytes;{old}"), &old), ["- g: frame is gone"]);
    assert_eq!(
        changes(
            &format!("{old};end: root"),
            &format!("{leaf}frame f: native, size unknown;  violation: fp-chain;end: fp-chain")
        ),
        [
            "~ walk ends with fp-chain after 2 frames; it ended with root after 3",
            "+ f: violation fp-chain is new"
        ]
    );
}

#[test]
fn a_value_that_has_become_doubtful_contradicts_only_a_number() {
    let frame =
        |value| format!("frame f: native, 96 bytes;  variable v: %l0, 4 bytes;    value: {value}");
    assert_eq!(changes(&frame("{a = 1}"), &frame("unknown")), [""; 0]);
    assert_eq!(changes(&frame("7"), &frame("unknown")).len(), 1);
    assert_eq!(changes(&frame("unknown"), &frame("{a = 1}")).len(), 1);
}

#[test]
fn a_shift_is_an_echo_only_if_something_explains_it() {
    let frame = |size: u32, places: [&str; 3]| {
        let line = |(name, place)| format!(";  variable {name}: {place}, 4 bytes");
        let variables: String = ["a", "b", "c"].into_iter().zip(places).map(line).collect();
        format!("frame f: native, {size} bytes{variables}")
    };
    let old = frame(112, ["%fp-4", "%fp-8", "%fp-12"]);
    let grown = "~ f: frame grew by 16 bytes, from 112 to 128";
    assert_eq!(changes(&old, &frame(128, ["%fp-20", "%fp-24", "%fp-28"])), [grown]);
    assert_eq!(
        changes(&old, &frame(128, ["%fp-28", "%fp-20", "%fp-24"])),
        [grown, "~ f: variable a moved from %fp-4 to %fp-28"]
    );
    assert_eq!(
        changes(&old, &frame(128, ["%fp-20", "%l0", "%fp-28"])),
        [grown, "~ f: variable b moved from %fp-8 to %l0"]
    );
    assert_eq!(
        changes(&old, &frame(112, ["%fp-4", "%fp-8", "%fp-16"])),
        ["~ f: variable c moved from %fp-12 to %fp-16"]
    );
}

#[test]
fn managed_facts_and_other_threads_count() {
    let old = "frame m: compiled, 128 bytes;  bci: 6;  roots: %i0, %l0;  inlined: n;    bci: 1;\
               thread: 2;  frame w: native, 96 bytes;thread: 3";
    let new = "frame m: compiled, 128 bytes;  state: deoptimized;  bci: 7;  roots: %i0;  inlined: o;\
               thread: 2;  frame w: native, 104 bytes";
    let expected = [
        "~ m: bci was 6, and is now 7",
        "- m: roots lost %l0",
        "+ m: state deoptimized is new",
        "- m: inlined n is gone",
        "+ m: inlined o is new",
        "- thread 3 is gone",
        "~ w: frame grew by 8 bytes, from 96 to 104 (at s in thread 2)",
    ];
    assert_eq!(changes(old, new), expected);
}

#[test]
fn no_lost_or_altered_line_of_a_shipped_snapshot_goes_unreported() {
    for name in ["managed/deoptimize-32", "managed/inlined-scopes-64", "validity/fp-chain"] {
        let text = std::fs::read_to_string(repository().join(format!("snapshots/{name}.snap")));
        let text = text.unwrap();
        let (whole, lines) = (text.parse::<Snapshot>().unwrap(), Vec::from_iter(text.lines()));
        assert_eq!(whole.changes(&whole), []);
        // A snapshot of an earlier release has no full size, and passes.
        let is_needed = |line: &str| line.starts_with(' ') && !line.contains("full size");
        for (index, line) in lines.iter().enumerate().filter(|(_, line)| is_needed(line)) {
            for replacement in [String::new(), format!("{line}0")] {
                let edited = [&lines[..index], &[&replacement], &lines[index + 1..]].concat();
                if let Ok(edited) = edited.join("\n").parse::<Snapshot>() {
                    assert_ne!(whole.changes(&edited), [], "{name}: {line}");
                    assert_ne!(edited.changes(&whole), [], "{name}: {line}");
                }
            }
        }
    }
}

fn dumped(options: &str) -> (Project, Value) {
    let project = Project::new();
    project.copy("scenarios/windows/recurse32.s", "r.s");
    let dump = project.sparcwalk(&format!("dump r.s --format json {options}")).json();
    project.write("old/a.json", dump.to_string());
    (project, dump)
}

#[test]
fn values_residency_and_counts_differ_only_on_request() {
    let (project, mut dump) = dumped("--at bottom");
    project.write("few.json", dumped("--at bottom --windows 3").1.to_string());
    project.sparcwalk("diff old/a.json few.json").assert(0, &[]);
    project
        .sparcwalk("diff old/a.json few.json --residency")
        .assert(1, &["was live, and is now spilled"]);
    project.sparcwalk("diff old/a.json few.json --counts").assert(1, &["spills was"]);

    let by_step = format!("--at step:{}", dump["stops"][0]["step"]);
    project.write("step.json", dumped(&by_step).1.to_string());
    project.sparcwalk("diff old/a.json step.json --values --counts").assert(0, &[]);

    dump["stops"][0]["frames"][2]["registers"][0]["values"]["%l3"] = json!("0x2a");
    project.write("value.json", dump.to_string());
    project.sparcwalk("diff old/a.json value.json").assert(0, &[]);
    project.sparcwalk("diff old/a.json value.json --values").assert(1, &["%l3", "now 0x2a"]);
}

#[test]
fn folders_are_compared_and_names_stay_text_in_every_format() {
    let (project, mut dump) = dumped("--at bottom");
    project.write("old/gone.json", dump.to_string());
    dump["stops"][0]["frames"][0]["function"] = json!("<b>`x`|@y\u{1b}[2J\n");
    dump["stops"][0]["frames"][1]["size"] = json!(8);
    project.write("new/a.json", dump.to_string());
    let name = "<b>`x`|@y\\u{1b}[2J";
    project
        .sparcwalk("diff old new")
        .assert(1, &["in a.json:", name, "in gone.json:", "file is gone"]);
    let row =
        "| `a.json` | `` <b>`x`\\|@y\\u{1b}[2J `` | function | was renamed from bottom | bottom |";
    project.sparcwalk("diff old new --format markdown").assert(1, &[row]);
    let report = project.sparcwalk("diff old new --format json").assert(1, &[]).json();
    assert_eq!(report["changes"][0]["function"], name);
    assert_eq!(
        (&report["changes"][1]["kind"], &report["changes"][1]["bytes"]),
        (&json!("resized"), &json!(-88))
    );
}

#[test]
fn what_cannot_be_compared_is_refused() {
    let (project, mut dump) = dumped("--at bottom");
    project.sparcwalk("diff old/a.json absent.json").assert(2, &["absent.json"]);
    project.sparcwalk("diff old old/a.json").assert(2, &["two folders"]);
    project.write("empty/notes.txt", "").sparcwalk("diff empty empty").assert(2, &["neither"]);
    project.write("bad.json", "{").sparcwalk("diff old/a.json bad.json").assert(2, &["bad.json:1"]);
    dump["stops"][0]["violations"] = json!([{ "rule": "fp-chain", "frame": 999, "message": "" }]);
    project.write("odd.json", dump.to_string());
    project.sparcwalk("diff old/a.json odd.json").assert(1, &["violation fp-chain is new"]);
    dump["format"] = json!(2);
    project.write("newer.json", dump.to_string());
    project.sparcwalk("diff old/a.json newer.json").assert(2, &["newer.json", "format 2"]);
}

#[test]
fn a_fault_in_a_dump_is_named_by_its_field() {
    let (project, sound) = dumped("--at bottom");
    for (field, value, cause) in [
        ("sp", json!("12"), "stops[0].frames[1].sp: \"12\" is not a hex number"),
        ("deoptimized", json!(true), "stops[0].frames[1]: missing field `blob`"),
    ] {
        let mut dump = sound.clone();
        dump["stops"][0]["frames"][1][field] = value;
        project.write("bad.json", dump.to_string());
        project.sparcwalk("diff old/a.json bad.json").assert(2, &["bad.json:1:", cause]);
    }
    project.write("marked.json", format!("\u{feff}{sound:#}").replace('\n', "\r\n"));
    project.sparcwalk("diff old/a.json marked.json --values").assert(0, &[]);
    project.write("wide.json", b"\xff\xfe{\0}\0");
    project.sparcwalk("diff old/a.json wide.json").assert(2, &["wide.json: not UTF-8"]);
    std::fs::File::create(project.path("huge.json")).unwrap().set_len(4 << 30).unwrap();
    project.sparcwalk("diff old/a.json huge.json").assert(2, &["huge.json", "limit of 3221225472"]);
}

#[test]
fn a_snapshot_parses_back_whatever_the_names() {
    let (project, mut dump) = dumped("--at bottom");
    for name in ["a:  b", "a: : b:", ":", " ", "\nstop: x", "\u{1b}[2J\u{200f}", "---", "a\\|b"] {
        dump["stops"][0]["at"] = json!(name);
        dump["stops"][0]["frames"][0]["function"] = json!(name);
        dump["stops"][0]["frames"][0]["variables"] = json!([{ "name": name, "type": name }]);
        let read = Dump::read(dump.to_string().as_bytes()).unwrap();
        let mut outline = Outline::default();
        outline.add(&read.stops[0], &Extras::default(), None, Abi::Bits32);
        let text = outline.to_string();
        assert!(text.chars().all(|it| it == '\n' || it.is_ascii_graphic() || it == ' '), "{text}");
        let lines = (1..).zip(text.lines().map(str::trim_end)).filter(|it| !it.1.is_empty());
        assert_eq!(Outline::parse(lines), Ok(outline));
    }
    project.write("new.json", dump.to_string());
    project.sparcwalk("diff old/a.json new.json --format markdown").assert(1, &[r"`a\\u{7c}b`"]);
}

#[test]
fn a_snapshot_has_a_limit_on_its_lines() {
    let ending_at = |number| Outline::parse([(number, "stop: s")].into_iter());
    assert!(ending_at(1 << 24).is_ok());
    assert!(ending_at((1 << 24) + 1).unwrap_err().to_string().contains("limit of 16777216 lines"));
}
