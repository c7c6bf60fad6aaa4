//! The collector's costs and limits.

use sparcwalk::runtime::{Stress, Tier, Work};
use sparcwalk::{Session, frames::dump::Detail, isa::Arch, simulator::BufferConsole};

use super::{Setting, classes, project_with};

/// What the collector does between `Cards.begin` and `Cards.end`: collections, cards and slots.
fn work(old_cards: &str, dirty_cards: &str) -> [u64; 3] {
    let setting =
        Setting { arch: Arch::V9, windows: 8, tier: Tier::Mixed, stress: Stress::default() };
    let program = setting.load(classes(), "Cards");
    let mut session =
        Session::start(&program, &setting.options(&[old_cards, dirty_cards, "5"])).unwrap();
    let [before, after]: [Work; 2] = ["Cards.begin", "Cards.end"].map(|stop| {
        let console = &mut BufferConsole::default();
        assert!(
            session
                .dump_at(&[stop.parse().unwrap()], Detail::Compact, console)
                .unwrap()
                .1
                .is_none()
        );
        session.vm().unwrap().collector_work()
    });
    let parts = |work: Work| [work.nursery_collections, work.cards_scanned, work.slots_scanned];
    std::array::from_fn(|nth| parts(after)[nth] - parts(before)[nth])
}

#[test]
fn a_nursery_collection_scans_the_dirty_cards_and_no_others() {
    for (old, dirty) in [(2000, 100), (20_000, 100), (20_000, 1000)] {
        let [collections, cards, slots] = work(&old.to_string(), &dirty.to_string());
        assert_eq!((collections, cards), (4, 4 * dirty));
        // A holder has one reference and fills a card, though the first shares its card.
        assert!((cards..cards + 100).contains(&slots), "{slots}");
    }
}

#[test]
fn a_full_heap_throws_at_its_limit() {
    project_with("FullHeap")
        .sparcwalk("run FullHeap.class --heap 8")
        .assert(0, &["Java heap space"]);
}

#[test]
fn check_holds_every_kind_of_collection_to_the_rules() {
    let project = project_with("Trees");
    for more in ["--tier interpret", "--tier compile --arch v9 --windows 3"] {
        let ran =
            project.sparcwalk(&format!("check Trees.class --stress gc --format json {more} -- 12"));
        let report = ran.assert(0, &[]).json();
        assert!(report["stats"]["collections"].as_u64().unwrap() > 300, "{report}");
    }
}
