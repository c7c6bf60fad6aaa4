//! The page, driven in Chromium.

use std::process::Command;

use serde_json::{Value, json};
use sparcwalk::{frames::parse_number, isa::Arch};
use sparcwalk_oracles::stdout_of;

use crate::project::{Project, each, repository};

/// Takes the actions of `tests/page/drive.mjs`, and gives what each look saw.
fn drive(project: &Project, actions: &str) -> Vec<Value> {
    let mut node = Command::new("node");
    node.arg(repository().join("tests/page/drive.mjs")).args(actions.split_whitespace());
    serde_json::from_str(&stdout_of(node.current_dir(project.path(".")))).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[track_caller]
fn assert_shows(seen: &Value, part: &str) {
    assert!(text(seen).contains(part), "{part:?} is not in {seen}");
}

/// Compares each frame that the page shows with the dump of the same step.
fn assert_agrees_with_dump(seen: &Value, project: &Project, program: &str) {
    let step = &seen["step"];
    let dump = project.sparcwalk(&format!("dump --at step:{step} --slots --format json {program}"));
    let dump = dump.json();
    let frames = list(&dump["stops"][0]["frames"]);
    assert_eq!(list(&seen["frames"]).len(), frames.len().min(40), "step {step}");
    assert_shows(&seen["next"], &format!("pc {} ", text(&frames[0]["pc"])));
    assert_eq!(seen["ring"][frames[0]["window"]["number"].as_u64().unwrap() as usize], "current");
    for (index, (shown, frame)) in list(&seen["frames"]).iter().zip(frames).enumerate() {
        let context = format!("step {step}, frame {index}");
        assert_eq!(shown["title"], format!("#{index} {}", text(&frame["function"])), "{context}");
        assert_shows(&shown["facts"], &format!("sp {} ", text(&frame["sp"])));
        match frame["window"]["number"].as_u64() {
            Some(number) => assert_shows(&shown["tags"], &format!(" w{number}")),
            None => assert_eq!(shown["tags"], "spilled", "{context}"),
        }
        for set in list(&frame["registers"]) {
            for (name, value) in set["values"].as_object().unwrap() {
                assert_eq!(&shown["registers"][name], value, "{context}, {name}");
            }
        }
        let word = if dump["arch"] == "v9" { 8 } else { 4 };
        let mut words = list(&shown["slots"]).iter().peekable();
        for slot in list(&frame["slots"]) {
            // The page may give each word of a run a line of its own.
            let start = parse_number(text(&slot["address"])).unwrap();
            for at in (0..slot["count"].as_u64().unwrap()).map(|index| start + index * word) {
                let expected = json!([format!("{at:#x}"), slot["value"], slot["stale"]]);
                let is_shown = words.next_if_eq(&&expected).is_some();
                assert!(is_shown || at != start, "{context}: {expected} is {:?}", words.peek());
            }
        }
        assert_eq!(words.next(), None, "{context}");
        for variable in list(&frame["variables"]) {
            let value = variable["value"].as_str().unwrap_or("?");
            let (name, kind) = (text(&variable["name"]), text(&variable["type"]));
            assert_shows(&shown["text"], &format!("{name}: {kind}{value}"));
        }
    }
}

#[test]
fn the_page_agrees_with_dump_forwards_and_backwards() {
    let project = Project::new();
    project
        .copy("scenarios/windows/recurse32.s", "recurse.s")
        .copy("tests/programs/deep.s", "deep.s");
    project.build("fib.c", Arch::V9, &["-g", "-O0", "-static"]);
    let sources = repository().join("tests/programs");
    let (recurse, deep, fib) = ("recurse.s --windows 4", "deep.s", "program -- 4");
    project.sparcwalk(&format!("view -o a.html {recurse}")).assert(0, &["steps 0 to 101"]);
    project.sparcwalk(&format!("view -o b.html --from step:7480 --steps 40 {deep}")).assert(0, &[]);
    let view = format!("view -o c.html --from fib --to printf --allow {} {fib}", sources.display());
    project.sparcwalk(&view).assert(0, &["the run goes on"]);

    let seen = drive(
        &project,
        "open=a.html press=x look-inside press=e look-inside press=ArrowRight look-inside
         type=84 look-inside press=ArrowLeft look-inside press=ArrowLeft look-inside type=19 look-inside
         open=b.html#step=7515 press=x look-inside press=Shift+O look-inside
         open=c.html press=x press=ArrowRight press=n press=n press=n press=n look-inside
         press=End look-inside",
    );
    let steps: Vec<&Value> = seen.iter().map(|it| &it["step"]).collect();
    assert_eq!(steps[..8], [0, 13, 14, 84, 83, 82, 19, 7515]);
    let programs = [[recurse; 7].as_slice(), &[deep; 2], &[fib; 2]].concat();
    assert_eq!(seen.len(), programs.len());
    for (seen, program) in seen.iter().zip(programs) {
        assert_agrees_with_dump(seen, &project, program);
    }
    // V8 counts down from window 0, so the fourth frame is in window 1 and has displaced the first.
    assert_eq!(seen[1]["ring"], json!(["invalid", "current", "live", "live"]));
    assert_shows(&seen[7]["stack"], "older frames, which the page leaves out");
    assert_shows(&seen[7]["notes"], "begins at step 7480");
    assert_shows(&seen[7]["notes"], "cut at step 7520");
    assert!(seen[9]["marks"].to_string().contains("static long fib"), "{}", seen[9]["marks"]);
}

#[test]
fn a_reader_steps_over_and_out_follows_a_register_and_links_to_a_step() {
    let project = Project::new();
    project.copy("scenarios/windows/recurse32.s", "recurse.s");
    project.sparcwalk("view recurse.s --windows 4 -o a.html").assert(0, &[]);
    let seen = drive(
        &project,
        "open=a.html#step=3 look press=ArrowRight look press=ArrowLeft press=n look press=Shift+N look
         type=6 click=#register-24 look type=27 look type=6 click=#out await=#step=97 look
         size=360x640 look",
    );
    assert_eq!(each(&json!(seen), "step"), [3, 4, 97, 3, 6, 27, 97, 97]);
    assert_eq!(seen[0]["marks"]["next"], "call    recurse");
    assert_eq!(seen[0]["marks"]["delay slot"], "mov    10, %o0");
    assert_eq!(seen[1]["marks"]["next: delay slot"], "mov    10, %o0");
    assert_shows(&seen[4]["path"], "10: %o0 of #1 main → %i0 of #0 recurse → its slot %sp+32");
    assert_shows(&seen[4]["path"], "stale until window 2 is spilled");
    assert_eq!(seen[4]["picked"], json!(["%i0", "%i0"]));
    assert_shows(&seen[5]["path"], "10: %o0 of #4 main → %i0 of #3 recurse");
    assert_shows(&seen[5]["path"], "where it is now");
    assert_shows(&seen[6]["path"], "55: %o0 of #0 main");
    assert_eq!((&seen[6]["scrolls"], &seen[6]["unnamed"]), (&json!([false, false]), &json!(0)));
    assert_eq!(seen[7]["scrolls"][0], false);
}

/// Prints markup, breaks a rule, patches its own code, and faults.
const AWKWARD: &str = r#"! </script><script>console.log("ran")</script> /* RUN */
        .data
text:   .ascii  "</script><img src=x>\033[2J\303\251"
_start: mov     1, %o0
        set     text, %o1
        mov     26, %o2
        mov     4, %g1
        ta      0x10
        set     patched, %l0
        set     0x9010202a, %l1     ! mov 42, %o0
        st      %l1, [%l0]
        flush   %l0
patched: mov    7, %o0
        save    %sp, -100, %sp
        ld      [%g0], %o0
"#;

#[test]
fn output_violations_changed_code_and_faults_show_at_their_steps() {
    let project = Project::new();
    let source = AWKWARD.replace(".data", ".section \".code\", \"awx\"");
    let source = source.replace("_start:", "        .align 4\n_start:").replace('\n', "\r\n");
    project.write("<b>.s", source);
    project.sparcwalk("view <b>.s -o a.html").assert(1, &["sp-misaligned", "step 13"]);
    let seen = drive(
        &project,
        "open=a.html#step=5 look press=ArrowRight look type=13 look press=End await=#step=14.1 look
         press=d type=12 look type=10 press=ArrowLeft look",
    );
    assert_eq!((&seen[0]["output"], &seen[0]["title"]), (&json!(""), &json!("<b>.s")));
    assert_eq!(seen[1]["output"], "</script><img src=x>\\u{1b}[2Jé");
    assert_eq!(seen[1]["violations"], "");
    assert_shows(&seen[2]["violations"], "sp-misaligned at step 13");
    assert_shows(&seen[3]["sentence"], "faulted");
    assert_eq!(seen[3]["marks"]["stopped"], "ld      [%g0], %o0");
    assert_eq!(seen[4]["marks"]["next"], "mov 0x2a, %o0");
    assert_shows(&seen[4]["code"], "mov 0x2a, %o0");
    assert_shows(&seen[5]["code"], "mov 7, %o0");
}

#[test]
fn coursework_shows_its_source_as_written() {
    let project = Project::new();
    project.copy("tests/programs/course/m4_locals.m", "locals.m");
    project.sparcwalk("view locals.m -o a.html").assert(0, &["in main"]);
    let seen = drive(&project, "open=a.html look type=14 look");
    assert_eq!(seen[0]["marks"]["next"], "begin_main");
    assert_eq!(seen[1]["marks"]["#1 waits here"], "call    printf");
    assert_shows(&seen[1]["sentence"], "built-in printf");
    let expected = include_str!("../programs/course/m4_locals.out");
    assert_eq!(seen[1]["output"], expected.split_inclusive('\n').next().unwrap());
}

#[test]
fn a_scenarios_edits_are_steps() {
    let (project, folder) = (Project::new(), repository().join("scenarios/managed"));
    let scenario = folder.join("unpack-reexecute-32.json");
    let view = format!("view {} --windows 32 --to in_service -o a.html", scenario.display());
    project.sparcwalk(&view).assert(0, &[]);
    let seen = drive(&project, "open=a.html press=e look press=e look-inside press=e look");
    assert_shows(&seen[0]["sentence"], "marks outer nmethod");
    assert_eq!(seen[0]["step"], seen[1]["step"]);
    assert!(!text(&seen[0]["stack"]).contains("deoptimized"));
    assert_shows(&seen[1]["frames"][2]["tags"], "deoptimized");
    assert_shows(&seen[1]["frames"][2]["text"], "inlined Demo.inner");
    assert_shows(&seen[1]["frames"][2]["text"], "roots");
    // The scenario's own `expect` step names these.
    let titles = each(&seen[2]["frames"], "title");
    assert_eq!(titles[..3], ["#0 Demo.inner", "#1 Demo.outer", "#2 Demo.main"]);
}

#[test]
fn a_software_stack_is_shown_after_the_native_one() {
    let (project, folder) = (Project::new(), repository().join("scenarios/cog"));
    let mut view = project.command("view -o a.html --from become_done --steps 60".split(' '));
    for map in ["objects.map.json", "cog.map.json"] {
        view.arg("--code-map").arg(folder.join(map));
    }
    stdout_of(view.arg(folder.join("wrong-receiver-slot.s")));
    let seen = drive(
        &project,
        "open=a.html look click=.software-frame:has(.broken)>button look press=ArrowRight look",
    );
    for part in
        ["#0 _start", "Process mainactive, priority 2", "#1 Node>>relaymachine code, bci 12page 1"]
    {
        assert_shows(&seen[0]["stack"], part);
    }
    assert_shows(&seen[0]["stack"], "receiver-forwarded: ");
    assert!(!text(&seen[0]["stack"]).contains("fp-3receiver"));
    assert_shows(&seen[1]["stack"], "fp-3receiverforwarded to a Node");
    assert_shows(&seen[2]["stack"], &format!("as at step {}", seen[0]["step"]));
}
