//! A job as a manifest records it, for `#[serde(with)]`. The keys and their order are the format's.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Job;
use crate::family::FAMILIES;
use crate::multiplayer::MAX_PLAYERS;
use crate::sides::Bounds;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Keys {
    players: usize,
    family: String,
    day: u32,
    max_options: Option<Vec<usize>>,
    hereditary: bool,
    keep: Option<String>,
}

pub(crate) fn serialize<S: Serializer>(job: &Job, serializer: S) -> Result<S::Ok, S::Error> {
    let Bounds { players, day, max_options, hereditary } = job.bounds.clone();
    let (family, keep) = (job.family().into(), job.keep.clone());
    Keys { players, family, day, max_options, hereditary, keep }.serialize(serializer)
}

pub(crate) fn deserialize<'a, D: Deserializer<'a>>(deserializer: D) -> Result<Job, D::Error> {
    let Keys { players, family, day, max_options, hereditary, keep } =
        Keys::deserialize(deserializer)?;
    let has_sound_bounds = (2..=MAX_PLAYERS).contains(&players)
        && max_options.as_ref().is_none_or(|limits| limits.len() == players);
    let family = FAMILIES
        .into_iter()
        .find(|known| known.names()[0] == family && known.representation(players).is_some())
        .filter(|_| has_sound_bounds)
        .ok_or_else(|| D::Error::custom("there is no such job"))?;
    Ok(Job {
        family,
        bounds: Bounds { players, day, max_options, hereditary },
        keep,
        keep_place: None,
    })
}
