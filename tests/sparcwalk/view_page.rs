//! The page, driven in Chromium.

use std::{
    fs::File,
    process::Command,
    time::{Duration, SystemTime},
};

use serde_json::{Value, json};
use sparcwalk::{frames::parse_number, isa::Arch, view::view_dump};
use sparcwalk_oracles::{compile, javac, stdout_of};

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
            assert_shows(&shown["variables"], &format!("{name}={value}"));
            assert_shows(&shown["variables"], kind);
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
         open=c.html press=x press=d press=ArrowRight press=n press=n press=n press=n press=d look-inside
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
    assert_shows(&seen[1]["events"], "deoptimization 1 of 2");
    assert_shows(&seen[1]["changed"], "just marked");
    assert_shows(&seen[2]["changed"], "just unpacked");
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

#[test]
fn a_dump_alone_makes_a_page() {
    let project = Project::new();
    project.copy("scenarios/windows/recurse32.s", "recurse.s");
    let program = "recurse.s --windows 4";
    let dump = project.sparcwalk(&format!("dump --at step:19 --slots --format json {program}"));
    let mut dump = dump.json();
    let card =
        |nth: u64| json!({ "address": format!("{:#x}", 0x8000 + 128 * nth), "mark": "0xc0" });
    dump["stops"][0]["heap"] = json!([{
        "name": "old", "start": "0x8000", "used": 9000, "marked_decks": 1, "marked_cards": 40,
        "cards": (0..32).map(card).collect::<Value>(),
    }]);
    let dump = serde_json::from_value(dump).unwrap();
    project.write("a.html", view_dump("core".as_ref(), &dump).unwrap().html);
    let seen = drive(
        &project,
        "open=a.html press=n press=l press=o click=#floats-tab click=#memory-tab click=#ring-tab press=x look-inside",
    );
    assert_agrees_with_dump(&seen[0], &project, program);
    assert_shows(&seen[0]["heap"], "40 cards in 1 deck, of which the first 32 are listed");
    assert_shows(&seen[0]["heap"], "+0xf80 → nursery");
}

/// Two classes called `Tool`, in different packages.
const TOOLS: [(&str, &str); 3] = [
    (
        "one/Main.java",
        "package one;\npublic class Main {\n  public static void main(String[] a) {\n    int[] young = new int[3];\n    two.Tool.use(young);\n    Tool.use(young);\n  }\n}\n",
    ),
    (
        "one/Tool.java",
        "package one;\nclass Tool {\n  static void use(int[] it) {\n    it[0] = 1; // the first\n  }\n}\n",
    ),
    (
        "two/Tool.java",
        "/* Not one's. */ package two;\npublic class Tool {\n  public static void use(int[] it) {\n    it[1] = 2; // the second\n  }\n}\n",
    ),
];

#[test]
fn java_shows_each_classs_own_source_and_what_a_collection_moved() {
    let project = Project::new();
    let sources = TOOLS.map(|(name, source)| project.write(name, source).path(name));
    javac(&sources, &project.path("."), &["-g"]);
    let view = "view one/Main.class --tier interpret --steps 800 -o a.html";
    assert!(!project.sparcwalk(view).assert(0, &[]).stderr.contains("changed after"));
    project.sparcwalk("view one/Main.class --stress gc --steps 200 -o b.html").assert(0, &[]);
    let seen = drive(
        &project,
        "open=a.html press=n look press=l look open=b.html click=#event-collection look",
    );
    assert_shows(&seen[0]["marks"]["next"], "two.Tool.use(young);");
    assert_shows(&seen[0]["variables"], "young=nursery+0x");
    assert_shows(&seen[1]["marks"]["next"], "// the second");
    assert_shows(&seen[2]["sentence"], "collected garbage");
    assert_shows(&seen[2]["changed"], "moved");
    assert_shows(&seen[2]["heap"], " bytes, was ");
    let source = File::options().append(true).open(project.path("two/Tool.java")).unwrap();
    source.set_modified(SystemTime::now() + Duration::from_secs(5)).unwrap();
    project.sparcwalk(view).assert(0, &["two/Tool.java was changed after it was compiled"]);
}

#[test]
fn an_edit_is_called_refused_only_if_it_was() {
    let project = Project::new();
    for file in ["9-deoptimize.s", "9-deoptimize.map.json"] {
        project.copy(&format!("scenarios/lessons/{file}"), file);
    }
    let scenario = include_str!("../../scenarios/lessons/9-deoptimize.json");
    project.write(
        "a.json",
        scenario.replace("\"frame\": 1 }", "\"frame\": 1, \"refused\": \"sp-misaligned\" }"),
    );
    project.sparcwalk("view a.json -o a.html").assert(1, &["accepted"]);
    let seen = drive(&project, "open=a.html click=#event-edit click=#event-edit look");
    assert_shows(&seen[0]["sentence"], "to break sp-misaligned, and it does not.");
}

#[test]
fn a_become_is_an_event_and_marks_the_frames_that_held_the_object() {
    let (project, folder) = (Project::new(), repository().join("scenarios/cog"));
    let range = "view -o a.html --from become_begins --to become_done";
    let mut view = project.command(range.split(' '));
    for map in ["objects.map.json", "cog.map.json"] {
        view.arg("--code-map").arg(folder.join(map));
    }
    stdout_of(view.arg(folder.join("become.s")));
    let seen = drive(&project, "open=a.html click=#event-become look");
    // The program's first become replaces the receiver of every frame.
    assert_shows(&seen[0]["sentence"], "A become has forwarded a Node to a Node.");
    assert_shows(&seen[0]["events"], "become 1 of 1");
    assert_shows(&seen[0]["changed"], "receivera Node");
    assert_shows(&seen[0]["stack"], "Node>>relaymachine code, bci 12become");
}

#[test]
fn the_other_tasks_are_listed_and_only_spilled_windows_are_marked() {
    let (project, folder) = (Project::new(), repository().join("scenarios"));
    let view =
        format!("view {} --steps 900 -o a.html", folder.join("kernel/switch.json").display());
    project.sparcwalk(&view).assert(0, &[]);
    let source = "#include <pthread.h>
        void *work(void *it) { return it; }
        int main() { pthread_t it; pthread_create(&it, 0, work, 0); pthread_join(it, 0); }";
    let threads = compile(&project.write("t.c", source).path("t.c"), Arch::V9, &["-static"]);
    let view = format!("view {} --from pthread_join --to work -o b.html", threads.path.display());
    project.sparcwalk(&view).assert(0, &[]);
    let seen = drive(
        &project,
        "open=a.html press=End click=#tasks-tab look open=b.html click=#event-spill look",
    );
    assert_shows(&seen[0]["pane"], "Task 1suspended#0schedule scheduler.s:");
    // The window of a thread that blocks leaves the ring too, but with no spill.
    let told = format!("{} windows were spilled to their save areas; thread 2", seen[1]["moved"]);
    assert_shows(&seen[1]["sentence"], &told);
}
