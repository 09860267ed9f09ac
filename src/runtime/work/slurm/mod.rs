//! Running any work on a Slurm cluster: deciding what to submit, and writing the scripts that do it.
//!
//! Each stage is one or more job arrays, which wait for the stage before, and a last job completes
//! the folder. No task is submitted while a copy of it is queued or running. Nothing depends on
//! that for its result, since a task makes only what is missing and refuses to run out of turn.

mod prepare;
mod queue;
mod scripts;

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{CLUSTER_FOLDER, Task, Tasks};
use crate::runtime::Result;
pub use prepare::{Slurm, SlurmScripts};
use queue::Queue;

/// What one submission is to do.
#[derive(Debug, Default, PartialEq, Eq)]
struct Submission {
    /// The tasks to submit. A finishing job follows them.
    tasks: BTreeSet<Task>,
    /// How many tasks are left to earlier submissions, which still have them queued or running.
    live_tasks: usize,
    /// Whether earlier submissions have everything in hand, the finishing job included.
    is_needless: bool,
    /// The arrays of those live tasks, each with its stage.
    live_arrays: BTreeSet<(usize, u64)>,
    /// Earlier jobs that wait for a task which has failed, and so can never run.
    doomed: BTreeSet<u64>,
    /// The number of its record.
    record: usize,
}

impl Submission {
    /// Looks at the queue and at the folder, and checks that there is room for what is left to do.
    fn plan(tasks: &Tasks<'_>) -> Result<Self> {
        let manifest = tasks.runner.folder.existing_manifest()?;
        if manifest.is_some_and(|it| it.complete) && tasks.runner.missing()?.is_empty() {
            return Ok(Self { is_needless: true, ..Self::default() });
        }
        // The queue comes first, so that a task which ends meanwhile is seen as live or as finished.
        let queue = Queue::read(&tasks.runner.folder.path.join(CLUSTER_FOLDER), tasks.parts)?;
        let submission = Self::new(tasks.unfinished()?, &queue);
        if !submission.tasks.is_empty() {
            tasks.check_room()?;
        }
        Ok(submission)
    }

    fn new(unfinished: BTreeSet<Task>, queue: &Queue) -> Self {
        let first_lost = unfinished.iter().find(|task| !queue.tasks.contains_key(task));
        let last_sound_stage = first_lost.map_or(usize::MAX, |task| task.stage);
        let (live, doomed): (Vec<_>, Vec<_>) =
            queue.tasks.iter().partition(|(task, _)| task.stage <= last_sound_stage);
        let is_needless = first_lost.is_none() && !queue.finishers.is_empty();
        let finishers = queue.finishers.iter().filter(|_| !is_needless);
        let is_live =
            |task: &Task| task.stage <= last_sound_stage && queue.tasks.contains_key(task);
        Self {
            tasks: unfinished.iter().copied().filter(|task| !is_live(task)).collect(),
            live_tasks: live.len(),
            is_needless,
            live_arrays: live.iter().map(|(task, id)| (task.stage, **id)).collect(),
            doomed: doomed.iter().map(|(_, id)| *id).chain(finishers).copied().collect(),
            record: queue.next_record,
        }
    }

    /// The tasks to submit, cut into arrays.
    fn arrays(&self) -> Vec<Array> {
        let start = |task: &&Task| (task.stage, task.part / ARRAY_LENGTH * ARRAY_LENGTH);
        let mut arrays = Vec::new();
        for ((stage, offset), tasks) in &self.tasks.iter().chunk_by(start) {
            let indices = tasks.map(|task| task.part - offset).collect_vec();
            arrays.push(Array { stage, offset, indices: index_list(&indices) });
        }
        arrays
    }
}

/// Slurm's array indices end at 1000 by default, so more parts take several arrays.
const ARRAY_LENGTH: usize = 1000;

/// Tasks of one stage that are submitted together.
struct Array {
    stage: usize,
    /// The part that index 0 stands for.
    offset: usize,
    indices: String,
}

/// Slurm's spelling of a set of indices: `0-3,7`.
fn index_list(indices: &[usize]) -> String {
    let spell = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    };
    indices.chunk_by(|a, b| a + 1 == *b).map(spell).join(",")
}

#[cfg(test)]
mod tests {
    use super::scripts::Scripts;
    use super::*;

    fn tasks(list: &[(usize, usize)]) -> BTreeSet<Task> {
        list.iter().map(|&(stage, part)| Task { stage, part }).collect()
    }

    /// The array of stage `s` is job `10 + s`, and the finishing job is 20.
    fn queue(live: &[(usize, usize)]) -> Queue {
        let tasks = tasks(live).into_iter().map(|task| (task, 10 + task.stage as u64)).collect();
        Queue { next_record: 1, tasks, finishers: vec![20] }
    }

    fn script(submission: &Submission, most_running: Option<u32>) -> Vec<String> {
        let scripts = Scripts {
            slurm: &Slurm { parts: 4, most_running, ..Slurm::default() },
            program: "gamecensus".into(),
            folder: "db".into(),
            packed: false,
        };
        let text = scripts.submit(submission);
        let commands =
            text.lines().filter(|line| line.starts_with("submit ") || line.starts_with("scancel "));
        commands.map(|line| line.replace(" --kill-on-invalid-dep=yes", "")).collect()
    }

    #[test]
    fn live_tasks_are_left_alone() {
        let all = [(0, 0), (0, 1), (1, 0)];
        let submission = Submission::new(tasks(&all), &queue(&all));
        assert!(
            submission.is_needless && submission.tasks.is_empty() && submission.doomed.is_empty()
        );
        let no_finisher = Queue { finishers: Vec::new(), ..queue(&all) };
        let lines = script(&Submission::new(tasks(&all), &no_finisher), None);
        assert_eq!(lines, ["submit finish --dependency=afterany:11 finish.sbatch"]);
    }

    #[test]
    fn a_lost_task_is_submitted_again_with_all_that_waited_for_it() {
        let submission = Submission::new(
            tasks(&[(0, 0), (0, 2), (1, 0), (1, 1)]),
            &queue(&[(0, 0), (1, 0), (1, 1)]),
        );
        let expected = [
            "scancel 11 20",
            "submit 'array 0 0' --array=2 parts.sbatch 0 0",
            r#"submit 'array 1 0' --dependency=afterok:"${ids[0]}",afterany:10 --array=0-1 parts.sbatch 0 1"#,
            r#"submit finish --dependency=afterok:"${ids[1]}" finish.sbatch"#,
        ];
        assert_eq!(script(&submission, None), expected);
    }

    #[test]
    fn a_throttle_holds_over_several_arrays() {
        let many = (0..1500).map(|part| Task { stage: 0, part }).collect();
        let expected = [
            "submit 'array 0 0' --array=0-999%8 parts.sbatch 0 0",
            r#"submit 'array 0 1000' --dependency=afterany:"${ids[0]}" --array=0-499%8 parts.sbatch 1000 0"#,
            r#"submit finish --dependency=afterok:"${ids[0]}":"${ids[1]}" finish.sbatch"#,
        ];
        assert_eq!(script(&Submission::new(many, &Queue::default()), Some(8)), expected);
    }
}
