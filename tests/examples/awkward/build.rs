//! Makes a public module of each schema.

use std::error::Error;
use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::path::Path;
use std::{env, fs};

const CASES: &str = "schemas";

fn main() -> Result<(), Box<dyn Error>> {
    writeln!(io::stdout(), "cargo:rerun-if-changed={CASES}")?;
    let mut modules = String::new();
    for entry in fs::read_dir(CASES)? {
        let path = entry?.path();
        lobby_schema::build(&path)?;
        let case = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = case.replace('-', "_");
        writeln!(modules, "/// From `{case}.yaml`.")?;
        writeln!(modules, "pub mod {name} {{ include!(\"{case}.rs\"); }}")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("modules.rs"), modules)?)
}
