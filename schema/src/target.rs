//! Where an output goes, and how it is written or compared.

use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use similar::TextDiff;

use crate::{Error, Output};

/// Past this, a diff settles for a result that is right but not the shortest.
const DIFF_TIME: Duration = Duration::from_secs(1);

/// An output and the file for it.
#[derive(Clone, Debug)]
pub struct Target {
    pub(crate) output: Output,
    pub(crate) path: PathBuf,
}

impl Target {
    /// The path `-` is standard output, or standard input when the file is only compared.
    pub fn new(output: Output, path: impl Into<PathBuf>) -> Self {
        Self { output, path: path.into() }
    }

    /// Leaves a current file untouched, so that nothing is rebuilt because of it.
    pub(crate) fn write(&self, text: &str) -> Result<(), Error> {
        let outcome = if is_standard_stream(&self.path) {
            write_stdout(text)
        } else if self.path.is_file() && self.contents().is_ok_and(|old| old == text) {
            Ok(())
        } else {
            let folder = self.path.parent().map_or(Ok(()), fs::create_dir_all);
            folder.and_then(|()| fs::write(&self.path, text))
        };
        outcome.map_err(|cause| Error::Write { path: self.path.clone(), cause })
    }

    /// A unified diff from the file to `text`, which is empty if the file is current.
    pub(crate) fn diff(&self, text: &str) -> Result<String, Error> {
        let name = self.path.display();
        let old = match self.contents() {
            Ok(old) => old,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                return Ok(format!("{name} does not exist\n"));
            }
            Err(cause) => return Err(Error::Read { path: self.path.clone(), cause }),
        };
        let diff = TextDiff::configure().timeout(DIFF_TIME).diff_lines(old.as_str(), text);
        Ok(diff.unified_diff().header(&name.to_string(), &format!("{name} (rebuilt)")).to_string())
    }

    /// The file's text, whatever line ends a checkout gave it.
    fn contents(&self) -> io::Result<String> {
        let bytes = read(&self.path, u64::MAX)?;
        Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n"))
    }
}

pub(crate) fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// Reads at most `limit` bytes of a file or of standard input.
pub(crate) fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if is_standard_stream(path) {
        io::stdin().take(limit).read_to_end(&mut bytes)?;
    } else {
        fs::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

pub(crate) fn write_stdout(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        // A reader such as `head` has all that it wants.
        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome,
    }
}
