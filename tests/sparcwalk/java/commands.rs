//! The commands on class files, as a user runs them.

use std::{fs, process::Command};

use serde_json::{Value, json};
use sparcwalk_oracles::{java, javac, stdout_of};

use super::{classes, project_with};
use crate::project::{Project, each, repository};

fn compiled(main: &str, source: &str) -> Project {
    let (project, name) = (Project::new(), format!("{main}.java"));
    javac(&[project.write(&name, source).path(&name)], &project.path(""), &[]);
    project
}

/// Each scope's function and line, youngest first, inlined or not.
fn scopes(stack: &Value) -> Vec<String> {
    let frames = stack["frames"].as_array().unwrap().iter();
    let all =
        frames.flat_map(|frame| frame["inlined"].as_array().into_iter().flatten().chain([frame]));
    let in_java =
        all.filter_map(|scope| Some((scope["function"].as_str()?, scope["source"].as_str()?)));
    in_java.map(|(function, source)| format!("{function} {source}")).collect()
}

fn variable<'a>(scope: &'a Value, name: &str) -> &'a Value {
    &scope["variables"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()["value"]
}

#[test]
fn a_stop_means_the_same_moment_in_every_tier() {
    let project = project_with("Speculation");
    for tier in ["interpret", "mixed", "compile --arch v9"] {
        let stops = "--at Speculation.rarely#1000 Speculation.java:28#2000";
        let ran = project
            .sparcwalk(&format!("dump Speculation.class {stops} --tier {tier} --format json"));
        let dump = ran.assert(0, &[]).json();
        for (stop, place, (name, value)) in [
            (&dump["stops"][0], "Speculation.rarely Speculation.java:12", ("n", "999")),
            (&dump["stops"][1], "Speculation.divide Speculation.java:28", ("b", "68001")),
        ] {
            assert_eq!(scopes(stop), [place, "Speculation.main Speculation.java:33"], "{tier}");
            let frame = &stop["frames"][0];
            assert_eq!(variable(frame["inlined"].get(0).unwrap_or(frame), name), value, "{tier}");
            assert_eq!(frame["kind"], if tier == "interpret" { "interpreted" } else { "compiled" });
        }
    }
}

#[test]
fn a_line_counts_once_though_its_first_bytecode_deoptimizes() {
    let project = compiled(
        "Main",
        "public class Main {
            static Object make(int n) {
                return new Object();
            }
            public static void main(String[] args) { for (int n = 1; n < 99; n++) make(n); }
        }",
    );
    let ran = project.sparcwalk(
        "dump Main.class --at Main.java:3#50 --tier compile --stress deopt --format json",
    );
    let frame = &ran.assert(0, &[]).json()["stops"][0]["frames"][0];
    assert_eq!(variable(frame["inlined"].get(0).unwrap_or(frame), "local 0"), "50");
}

#[test]
fn loading_a_subclass_deoptimizes_frames_deep_in_the_stack() {
    let ran = project_with("Speculation")
        .sparcwalk("dump Speculation.class --at Speculation$Square.<init> --format json");
    let dump = ran.assert(0, &[]).json();
    let frames = dump["stops"][0]["frames"].as_array().unwrap();
    let descents: Vec<&Value> =
        frames.iter().filter(|it| it["function"] == "Speculation.descend").collect();
    assert_eq!(descents.len(), 21);
    for (depth, frame) in descents.iter().enumerate().skip(1) {
        assert_eq!((&frame["kind"], &frame["deoptimized"]), (&json!("compiled"), &json!(true)));
        assert_eq!(variable(frame, "depth"), &json!(depth.to_string()));
        assert_eq!(
            variable(frame, "scale"),
            &json!(format!("{:?}", (depth..20).fold(0.5, |it, _| it * 1.5)))
        );
    }
}

#[test]
fn stress_deoptimizes_and_keeps_compiling() {
    let project = project_with("RareBranches");
    let stats = |more: &str| {
        let ran = project.sparcwalk(&format!("run RareBranches.class --format json {more}"));
        let stats = &ran.assert(0, &[]).json()["stats"];
        ["compilations", "deopts", "collections"].map(|name| stats[name].as_u64().unwrap())
    };
    assert_eq!(stats("--tier interpret"), [0, 0, 0]);
    let (plain, stressed) = (stats(""), stats("--stress deopt"));
    assert!(
        plain[1] > 0 && stressed[0] > 2 * plain[0] && stressed[1] > 10 * plain[1],
        "{plain:?} {stressed:?}"
    );
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn both_engines_print_and_count_the_same() {
    let project = project_with("ParkedFrames");
    for more in ["--windows 3", "--arch v9 --tier compile --stress deopt,gc"] {
        let [jit, interpreter] = ["jit", "interpreter"].map(|engine| {
            let ran = project.sparcwalk(&format!(
                "run ParkedFrames.class {more} --engine {engine} --format json"
            ));
            ran.assert(0, &[]).json()
        });
        assert_eq!(jit, interpreter, "{more}");
    }
}

#[test]
fn an_uncaught_exception_prints_the_trace_that_java_prints() {
    let expected = java(classes(), "Uncaught", &[], b"");
    for tier in ["interpret", "compile"] {
        let ran = project_with("Uncaught").sparcwalk(&format!("run Uncaught.class --tier {tier}"));
        assert_eq!(Some(ran.status), expected.status.code());
        assert_eq!(
            [ran.stdout, ran.stderr],
            [&expected.stdout, &expected.stderr].map(|it| String::from_utf8_lossy(it))
        );
    }
}

#[test]
fn a_deadlock_is_reported_with_its_stacks() {
    let project = project_with("Deadlock");
    project
        .sparcwalk("run Deadlock.class")
        .assert(125, &["deadlock", "blocked on the lock of a", "at Deadlock.java:"]);
    let dump =
        project.sparcwalk("dump Deadlock.class --at fault --format json").assert(0, &[]).json();
    let stop = &dump["stops"][0];
    for stack in stop["other_threads"].as_array().unwrap().iter().chain([stop]) {
        assert_eq!((&stack["status"]["state"], &stack["end"]), (&json!("blocked"), &json!("root")));
        assert!(!scopes(stack).is_empty());
    }
}

#[test]
fn the_seed_alone_decides_the_order_of_threads() {
    let project = compiled(
        "Race",
        r#"public class Race {
            public static void main(String[] args) {
                for (String name : new String[] { "a", "b", "c" }) {
                    new Thread(() -> { for (int i = 0; i < 300; i++) System.out.print(name); }).start();
                }
            }
        }"#,
    );
    let [first, again, other] =
        [1, 1, 2].map(|seed| project.sparcwalk(&format!("run Race.class --seed {seed}")).stdout);
    assert_eq!((first.len(), &first), (900, &again));
    assert_ne!(first, other);
}

#[test]
fn what_is_missing_is_named_with_its_caller() {
    let project = compiled(
        "Main",
        "public class Main {
            public static void main(String[] args) {
                if (args.length == 0) Gone.help();
                java.nio.file.Path.of(args[0]);
            }
        }
        class Gone { static void help() { } }",
    );
    fs::remove_file(project.path("Gone.class")).unwrap();
    for tier in ["interpret", "compile"] {
        let run = |more: &str| project.sparcwalk(&format!("run Main.class --tier {tier} {more}"));
        run("").assert(1, &["java.lang.NoClassDefFoundError: Gone", "at Main.main(Main.java:3)"]);
        run("-- x")
            .assert(125, &["Main.class", "no class java.nio.file.Path", "Main.main (Main.java:4)"]);
    }
    project
        .sparcwalk("dump Main.class --at Main.mian")
        .assert(2, &["no method is called `Main.mian`"]);
    project.sparcwalk("run Main.java").assert(125, &["Main.java", "javac"]);
    let whole = fs::read(project.path("Main.class")).unwrap();
    project
        .write("Main.class", &whole[..whole.len() - 9])
        .sparcwalk("run Main.class")
        .assert(125, &["Main.class"]);
}

#[test]
fn a_jar_runs_and_gives_its_status() {
    let project = compiled(
        "Main",
        "package demo; public class Main {
            public static void main(String[] args) { System.out.print(args[0]); System.exit(7); }
        }",
    );
    stdout_of(
        Command::new("jar")
            .args(["cfe", "app.jar", "demo.Main", "demo"])
            .current_dir(project.path("")),
    );
    for program in ["app.jar", "demo/Main.class"] {
        assert_eq!(project.sparcwalk(&format!("run {program} -- é")).assert(7, &[]).stdout, "é");
    }
}

#[test]
fn method_shows_counts_pc_maps_and_inline_caches() {
    let project = project_with("Kernels");
    let report = |more: &str| {
        project
            .sparcwalk(&format!("method Kernels.class --format json {more}"))
            .assert(0, &[])
            .json()["methods"][0]
            .clone()
    };
    // fib(21) is called 2 fib(22) - 1 times, and fib(22) = 17711 of those calls end at once.
    let counted = report("--name Kernels.fib --tier interpret");
    assert_eq!(
        counted["branches"],
        json!([{ "bci": 2, "line": 5, "executed": 35421, "untaken": 17711 }])
    );
    assert_eq!(each(&counted["calls"], "executed"), [17710, 17710]);

    let compilation = &report("--name Kernels.walk")["compilations"][0];
    assert!(each(&compilation["pc_map"], "safepoint").contains(&json!("continue")));
    assert_eq!(each(&compilation["inline_caches"], "state"), ["polymorphic"]);
    assert_eq!(compilation["inline_caches"][0]["receivers"].as_array().unwrap().len(), 3);
}

#[test]
fn a_recording_replays_and_a_diff_shows_the_tier() {
    let project = project_with("Kernels");
    let stop = "Kernels.class --at Kernels.fib#400";
    project
        .sparcwalk(&format!("record {stop} --tier compile -o scenarios/fib.json"))
        .assert(0, &[]);
    project.sparcwalk("test").assert(0, &["1 passed"]);
    project
        .sparcwalk(&format!("record {stop} --capture -o scenarios/captured.json"))
        .assert(0, &[]);
    project.sparcwalk("test").assert(0, &["2 passed"]);
    assert!(project.read("snapshots/captured.snap").contains("Kernels.main"));
    for tier in ["interpret", "compile"] {
        let dump = project.sparcwalk(&format!("dump {stop} --tier {tier} --format json"));
        project.write(tier, dump.stdout);
    }
    project
        .sparcwalk("diff interpret compile")
        .assert(1, &["Kernels.fib", "interpreted", "compiled"]);
}

#[test]
fn the_shipped_classes_are_what_their_sources_give() {
    let (shipped, fresh) = (repository().join("scenarios/java"), Project::new());
    let files = |folder: &std::path::Path, extension: &str| {
        let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
        let mut found: Vec<_> =
            paths.filter(|it| it.extension().is_some_and(|it| it == extension)).collect();
        found.sort();
        found
    };
    javac(&files(&shipped, "java"), &fresh.path(""), &["-g"]);
    let contents =
        |folder| files(folder, "class").iter().map(|it| fs::read(it).unwrap()).collect::<Vec<_>>();
    assert!(
        contents(&shipped) == contents(&fresh.path("")),
        "run `javac -g *.java` in scenarios/java"
    );
}
