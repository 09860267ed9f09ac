//! What a database of games says that it holds: a job's games, or a sample of them.

use serde::{Deserialize, Serialize};

use crate::birthday::job::Job;
use crate::runtime::storage::{Identity, Manifest};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Subject {
    #[serde(with = "crate::birthday::job::stored")]
    pub job: Job,
    /// Set if the rows are random draws from the job's games, rather than all of them.
    pub sample: Option<Sample>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Sample {
    pub count: u64,
    pub seed: u64,
    /// Named figures that show how well the walks mixed.
    pub evidence: Vec<(String, String)>,
}

impl Job {
    /// The job that a manifest records, if it lists all the games of a job by birthday.
    pub(crate) fn of_manifest(manifest: &Manifest) -> Option<Self> {
        let Subject { job, sample } = manifest.identity.subject()?;
        sample.is_none().then_some(job)
    }
}

impl Subject {
    /// The manifest that its database begins with.
    pub(crate) fn manifest(&self, units: usize, cuts: u32) -> Manifest {
        Manifest::begun(self.job.format_version(), Identity::new(self, units, cuts))
    }
}
