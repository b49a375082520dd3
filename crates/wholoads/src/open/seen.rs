//! Reads the evidence of good runs that the flags and the settings name.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use deployment::{InputError, files};
use diagnose::Seen;
use logs::Evidence;

use super::{BuildFlags, DeploymentFlags, Opened};

const HOW_TO_RECORD: &str = "evidence is a log of a JVM with -verbose:class, what `jcmd PID VM.classloaders \
    show-classes=true` or `jcmd PID VM.class_hierarchy` prints, or a file of `wholoads seen`";

/// The flags of the commands that say whether a deployment works.
#[derive(clap::Args, Clone, Default, PartialEq, Debug)]
pub(crate) struct JudgingFlags {
    /// Hold the deployment against a good run: a -verbose:class log, a listing of jcmd, or a file of `wholoads seen`
    #[arg(long, value_name = "FILE")]
    seen: Vec<PathBuf>,
    #[command(flatten)]
    deployment: DeploymentFlags,
    #[command(flatten)]
    build: BuildFlags,
}

impl JudgingFlags {
    pub(crate) fn has_evidence(&self) -> bool {
        !self.seen.is_empty()
    }

    pub(crate) fn all(&self) -> DeploymentFlags {
        DeploymentFlags { seen: self.seen.clone(), ..self.deployment.with_build(&self.build) }
    }
}

impl Opened {
    /// The evidence, matched with the deployment as it is on disk; `None` if there is none.
    pub(crate) fn seen(&self) -> Result<Option<Arc<Seen>>, InputError> {
        let in_settings = self.settings.seen.iter().map(|file| (&**file, self.settings.resolve(&**file)));
        let files: Vec<_> = self.seen_files.iter().map(|file| (file, file.clone())).chain(in_settings).collect();
        if files.is_empty() {
            return Ok(None);
        }
        let deployment = self.container.deploy_loaders(&[])?;
        let mut seen = Seen::default();
        for (as_written, file) in files {
            let evidence = read_once(&file)?;
            let added = seen.add(as_written.display().to_string(), &evidence, &deployment);
            added.map_err(|error| error.at(files::place_of(&file)))?;
        }
        Ok(Some(Arc::new(seen)))
    }
}

/// `serve` and a matrix open the deployment many times, and a log can be large, or a pipe.
fn read_once(file: &Path) -> Result<Arc<Evidence>, InputError> {
    type ByFile = BTreeMap<PathBuf, (Option<u128>, Arc<Evidence>)>;
    static KNOWN: Mutex<ByFile> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let modified = files::modified(file).filter(|_| file.is_file());
    if let Some((_, evidence)) = known.get(file).filter(|(then, _)| *then == modified) {
        return Ok(evidence.clone());
    }
    let evidence = Arc::new(read_evidence(file)?);
    known.insert(file.to_owned(), (modified, evidence.clone()));
    Ok(evidence)
}

/// `-` is standard input.
pub(crate) fn read_evidence(file: &Path) -> Result<Evidence, InputError> {
    let input: Box<dyn Read> = if file == "-" {
        Box::new(std::io::stdin())
    } else {
        Box::new(File::open(file).map_err(|error| InputError::in_file(file, format!("cannot be read: {error}")))?)
    };
    Evidence::read(input).map_err(|error| {
        InputError::in_file(file, format!("is no evidence of a run: {error}")).with_help(HOW_TO_RECORD)
    })
}
