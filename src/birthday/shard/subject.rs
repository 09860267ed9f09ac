//! What a database of games says that it holds: a job's games, or a sample of them.

use serde::{Deserialize, Serialize};

use crate::birthday::job::Job;
use crate::runtime::storage::{Folder, Identity, Manifest};
use crate::runtime::{Result, refuse};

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

impl Subject {
    pub(crate) fn of(folder: &Folder, manifest: &Manifest) -> Result<Self> {
        match manifest.identity.subject() {
            Some(subject) => Ok(subject),
            None => refuse!("{} holds work that is no list of games", folder.path.display()),
        }
    }

    /// The manifest that its database begins with.
    pub(crate) fn manifest(&self, units: usize, cuts: u32) -> Manifest {
        Manifest::begun(self.job.format_version(), Identity::new(self, units, cuts))
    }

    /// Refuses a folder that holds anything else, before any time is spent on the work.
    /// Returns the manifest of one that holds this.
    pub(crate) fn check_folder(&self, folder: &Folder) -> Result<Option<Manifest>> {
        let Some(manifest) = folder.existing_manifest()? else { return Ok(None) };
        let draws =
            |subject: &Self| subject.sample.as_ref().map(|sample| (sample.count, sample.seed));
        let differences = match manifest.identity.subject::<Self>() {
            Some(old) if old.job == self.job && draws(&old) == draws(self) => {
                return Ok(Some(manifest));
            }
            Some(Self { job, sample: Some(Sample { count, seed, .. }) }) => {
                format!("  it is a sample of {count} from {job}, with seed {seed}")
            }
            Some(old) if self.sample.is_some() => format!("  it lists {}", old.job),
            Some(old) => old.job.differences(&self.job),
            None => "  it is no list of games".into(),
        };
        Err(folder.occupied(format!(
            "holds the database of another job, so nothing was touched\n{differences}"
        )))
    }
}
