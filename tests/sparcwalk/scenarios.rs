//! The shipped scenarios, against the snapshots that `sparcwalk test` uses.

use std::{
    fs,
    path::{Path, PathBuf},
};

use rayon::prelude::*;
use sparcwalk::{
    Grants,
    frames::{Rule, Rules},
    scenario::{DEFAULT_MAX_STEPS, ReplayOptions, Snapshot, replay},
    simulator::Engine,
    suite::{find_orphans, find_scenarios, snapshot_path},
};

use crate::project::{Project, repository};

fn shipped() -> Vec<PathBuf> {
    find_scenarios(&[repository().join("scenarios")]).unwrap()
}

/// Grants only the scenario's own folder, so that it replays from anywhere.
fn options(scenario: &Path, rules: Rules) -> ReplayOptions {
    let grants = Grants::new([scenario]).unwrap();
    let (files, engine) = Default::default();
    ReplayOptions { grants, max_steps: DEFAULT_MAX_STEPS, rules, files, engine }
}

#[test]
fn every_scenario_meets_its_expectations_and_its_snapshot() {
    let scenarios = shipped();
    assert!(scenarios.len() >= 30);
    for scenario in &scenarios {
        let replayed = replay(scenario, &options(scenario, Rules::default())).unwrap();
        assert!(replayed.misses.is_empty(), "{scenario:?}: {:#?}", replayed.misses);
        let text = replayed.snapshot.to_string();
        assert_eq!(text.parse::<Snapshot>(), Ok(replayed.snapshot), "{scenario:?}");

        let snapshot = snapshot_path(scenario);
        let mut settings = insta::Settings::clone_current();
        settings.set_snapshot_path(snapshot.parent().unwrap());
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.bind(|| insta::assert_snapshot!(snapshot.file_stem().unwrap().to_str(), text));
    }
    assert_eq!(
        find_orphans(
            &repository().join("scenarios"),
            &scenarios,
            &Grants::new([repository()]).unwrap()
        )
        .unwrap(),
        [] as [PathBuf; 0]
    );
}

/// A scenario is short, so the default engine would compile little of it.
#[test]
#[cfg_attr(not(all(target_arch = "x86_64", target_os = "linux")), ignore = "no JIT here")]
fn every_scenario_replays_alike_on_the_interpreter_and_with_all_its_code_compiled() {
    shipped().par_iter().for_each(|scenario| {
        let [reference, compiled] = [Engine::Interpreter, Engine::EagerJit].map(|engine| {
            let options = ReplayOptions { engine, ..options(scenario, Rules::default()) };
            replay(scenario, &options).unwrap()
        });
        assert_eq!(compiled, reference, "{scenario:?}");
    });
}

#[test]
fn switching_off_any_one_rule_fails_an_expectation() {
    let scenarios = shipped();
    for rule in Rule::ALL {
        let names_rule =
            |path: &&PathBuf| fs::read_to_string(path).unwrap().contains(&format!("\"{rule}\""));
        let notices = |path: &PathBuf| {
            replay(path, &options(path, Rules::default().without(*rule)))
                .is_ok_and(|replayed| !replayed.misses.is_empty())
        };
        assert!(scenarios.iter().filter(names_rule).any(notices), "nothing needs {rule}");
    }
}

/// The binary prints the files, so that a release need not compile the code that derives them.
#[test]
fn the_published_schemas_are_current() {
    use schemars::schema_for;
    use sparcwalk::frames::{code_map::CodeMapFile, dump::Dump};
    for (name, schema) in [
        ("scenario", schema_for!(sparcwalk::scenario::Scenario)),
        ("code-map", schema_for!(CodeMapFile)),
        ("dump", schema_for!(Dump)),
        ("baseline", schema_for!(sparcwalk::gate::Baseline)),
        ("annotations", schema_for!(sparcwalk::stack_use::Annotations)),
    ] {
        let current = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        if std::env::var_os("UPDATE_SCHEMAS").is_some() {
            fs::write(repository().join(format!("schemas/{name}.schema.json")), &current).unwrap();
        } else {
            let printed = Project::new().sparcwalk(&format!("schema {name}")).stdout;
            assert!(printed == current, "{name}: run `UPDATE_SCHEMAS=1 cargo test schemas`");
        }
    }
}
