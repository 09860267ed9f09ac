//! The runner, on a small piece of work in two stages.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::*;
use crate::runtime::storage::{Blob, Contents, Identity, Manifest};
use crate::runtime::work::Needs;

/// Four units each hold their own number, and two more each hold the sum of those.
struct Sums;

impl Work for Sums {
    fn manifest(&self) -> Manifest {
        Manifest::begun(2, Identity::new(&serde_json::json!({ "sums": 4 }), 6, 0))
    }

    fn stages(&self) -> Vec<Range<usize>> {
        vec![0..4, 4..6]
    }

    fn noun(&self) -> &'static str {
        "numbers"
    }

    fn needs(&self, _: ShardId) -> Needs {
        Needs { size: 1, cost: 1, memory: 1 << 20, disk: 1 }
    }

    fn produce(&self, shard: ShardId, inputs: &Inputs<'_>) -> Result<Box<dyn Contents>> {
        let number = match shard {
            ShardId::Base => 0,
            ShardId::Unit(unit @ ..4) => unit as u8,
            ShardId::Unit(_) => {
                (0..4).map(|unit| Ok(inputs.archive(unit)?.blob()?[0])).sum::<Result<u8>>()?
            }
        };
        Ok(Blob::boxed(vec![number], 1))
    }
}

#[test]
fn a_part_waits_for_the_stage_before_and_parts_together_are_the_whole() {
    let scratch = tempfile::tempdir().unwrap();
    let engine = Engine::new();
    let folder = Folder::new(scratch.path());
    let run = |part: Option<&str>| {
        let part = part.map(|part| part.parse().unwrap());
        Runner { part, ..Runner::new(&engine, &Sums, &folder) }.run("sums").unwrap()
    };
    assert_eq!(run(Some("0/2")), Completion::WaitingForParts);
    assert_eq!(run(Some("1/2")), Completion::PartDone);
    assert_eq!(run(Some("0/2")), Completion::PartDone);
    assert_eq!(folder.shards().unwrap().len(), 7);
    assert_eq!(run(None), Completion::Complete);
    let last = folder.archive(&folder.manifest().unwrap(), ShardId::Unit(5)).unwrap();
    assert_eq!(last.blob().unwrap(), [6]);
}

#[test]
fn a_budget_too_small_for_one_unit_is_refused_before_anything_is_written() {
    let scratch = tempfile::tempdir().unwrap();
    let engine = Engine::new().with_memory(1 << 20);
    let folder = Folder::new(scratch.path().join("sums"));
    let refusal = Runner::new(&engine, &Sums, &folder).run("sums");
    assert!(matches!(refusal, Err(Error::OutOfMemory { .. })) && !folder.path.exists());
}

#[test]
fn a_fault_at_any_write_sync_or_rename_is_reported_and_resumed_from() {
    let engine = Engine::new();
    for packed in [false, true] {
        let run =
            |folder: &Folder| Runner { packed, ..Runner::new(&engine, &Sums, folder) }.run("sums");
        let clean = tempfile::tempdir().unwrap();
        let whole = Folder::new(clean.path());
        run(&whole).unwrap();
        let steps = whole.publisher.steps.load(Relaxed);
        assert!(steps >= 36, "nine files take at least four steps each");
        for step in 0..steps {
            let scratch = tempfile::tempdir().unwrap();
            let mut folder = Folder::new(scratch.path());
            folder.publisher.faulty_step = Some(step);
            assert!(
                run(&folder).unwrap_err().to_string().contains("injected fault"),
                "step {step}"
            );
            let is_complete = folder.manifest().is_ok_and(|manifest| manifest.complete);
            assert!(!is_complete || folder.shards().unwrap().len() == 7);
            run(&folder).unwrap();
            assert_eq!(folder.manifest().unwrap(), whole.manifest().unwrap());
            assert_eq!(scratch.path().read_dir().unwrap().count(), 8);
        }
    }
}
