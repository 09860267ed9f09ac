//! Runs a job, asks for its hottest games, and goes on computing with them.
//!
//! `cargo run --example hottest`

use gamecensus::{Database, Engine, Job, Kernel, Notation, Query, Run, Store, Value};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let engine = Engine::new();
    engine.run(&Job::load("day3")?, &Run::into_folder(folder.path()))?;
    let database = Database::open(folder.path())?;

    let query = Query::new().select("game, temperature").order_by("temperature desc").limit(5);
    let answer = engine.query(&database, &query)?;
    let store = Store::new();
    let mut kernel = Kernel::new(&store);
    for row in answer.rows(&store)? {
        if let [Value::Game(game), Value::Number(temperature)] = &row[..] {
            let frozen = kernel.freeze(*game)?;
            let [game, frozen] = [*game, frozen].map(|game| kernel.name(game, Notation::Ascii));
            println!("{} has temperature {temperature}, and freezes to {}", game?, frozen?);
        }
    }
    println!("{}", answer.scope());
    Ok(())
}
