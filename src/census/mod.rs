//! What cannot be listed: exact counts, estimates, bounds and samples.
