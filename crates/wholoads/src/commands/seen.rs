//! `wholoads seen`

use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

use deployment::{InputError, files};
use logs::{Evidence, SeenSource};

use super::{Run, Status, file_error};
use crate::open::read_evidence;
use crate::output::{Output, counted};

/// Keep the classes that a good run loaded in a small file, for --seen
///
/// The file has the names of classes, jars and webapps, and nothing else of the log.
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A log of a JVM with -verbose:class, or a listing of jcmd; - is standard input
    log: PathBuf,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Run for Args {
    fn run(&self, out: &mut Output) -> Result<Status, InputError> {
        if let Some(file) = &self.out
            && files::is_occupied(file)
            && !Evidence::is_stored(&files::start_of(file))
        {
            return Err(file_error(file, "this is no file of `wholoads seen`, so it is not replaced")
                .with_help("name another file"));
        }
        out.progress().stage("reading the log", 0);
        let evidence = read_evidence(&self.log)?;
        for webapp in &evidence.failed_webapps {
            out.aside(format!("{webapp} failed to start in this run, and is left out"));
        }
        let stored = evidence.to_stored();
        match &self.out {
            None => out.document(|writer| writer.write_all(stored.as_bytes())),
            Some(file) => {
                files::replace(file, stored.as_bytes())?;
                out.wrapped("", format!("Wrote {}: {}", file.display(), contents(&evidence)));
            }
        }
        Ok(Status::Fine)
    }
}

/// `4212 classes, with those of /blog, /shop`
fn contents(evidence: &Evidence) -> String {
    let webapps = evidence.sources.iter().filter_map(|source| match source {
        SeenSource::Webapp { webapp, .. } => Some(webapp.as_str()),
        _ => None,
    });
    let webapps = Vec::from_iter(webapps.collect::<BTreeSet<_>>());
    let classes = counted(evidence.loads().count(), "class");
    if webapps.is_empty() { classes } else { format!("{classes}, with those of {}", webapps.join(", ")) }
}
