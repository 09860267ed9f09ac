//! Counts a billion games by temperature without storing one, and says how far it is meanwhile.
//!
//! `cargo run --example census`

use gamecensus::{Engine, Error, Job, Progress, Query, Store, Value};

struct Steps;

impl Progress for Steps {
    fn begin(&self, _noun: &str, total: u64) {
        eprintln!("a task of {total} steps begins");
    }
}

fn main() -> Result<(), Error> {
    let job: Job = "day = 4\nmax_options = [2, 2]".parse()?;
    let engine = Engine::new().with_memory(512 << 20).with_progress(Steps);
    let query = Query::new().filter("temperature >= 2").group_by("temperature");
    for row in engine.count(&job, &query)?.rows(&Store::new())? {
        if let [Value::Number(temperature), Value::Number(count)] = &row[..] {
            println!("{count} games have temperature {temperature}");
        }
    }
    Ok(())
}
