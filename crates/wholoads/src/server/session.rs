//! The working side of `serve`: keeps up with the files, and answers the page's questions one at a time.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::SystemTime;

use axum::body::Bytes;
use catalina::Tomcat;
use deployment::InputError;
use diagnose::{MovedClasses, Options, Report};
use loader::{Jdk, Library};
use serde::{Deserialize, Serialize};
use settings::TomcatVersion;
use tokio::sync::{oneshot, watch};

use crate::explorer::{Contents, gzipped};
use crate::open::{DeploymentFlags, Opened, StepState, Trial};
use crate::output::Progress;
use crate::planning::UpgradeReport;
use crate::report::ErrorReport;
use crate::watch::{Effect, Watch};

/// How many answers are kept, so that undoing a what-if or reloading the page costs nothing.
const KEPT_VIEWS: usize = 8;

pub(super) struct Job {
    pub(super) question: Question,
    /// Takes gzipped JSON.
    pub(super) reply: oneshot::Sender<Bytes>,
}

/// A question brings its what-ifs, so that every tab of a browser has its own.
pub(super) enum Question {
    View(Trial),
    Explain(ExplainRequest),
    Upgrade(UpgradeRequest),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ExplainRequest {
    trial: Trial,
    log: String,
}

/// Where to move to.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct UpgradeRequest {
    java: Option<u16>,
    tomcat: Option<TomcatVersion>,
}

/// The answer to [`Question::View`]. It has either `contents` or an error.
#[derive(Serialize)]
struct View<'a> {
    revision: u64,
    /// The files whose change brought about this revision.
    changed: &'a [String],
    java_releases: Vec<u16>,
    tomcat_versions: Vec<String>,
    contents: Option<&'a Contents<'a>>,
    #[serde(flatten)]
    outcome: Option<Outcome<'a>>,
    #[serde(flatten)]
    error: Option<ErrorReport<'a>>,
}

/// What a trial does.
#[derive(Serialize)]
struct Outcome<'a> {
    effect: Effect<'a>,
    moved: Vec<MovedClasses>,
    steps: &'a [StepState],
}

pub(crate) struct Session {
    path: PathBuf,
    flags: DeploymentFlags,
    progress: Progress,
    library: Library,
    watch: Watch,
    revision: watch::Sender<u64>,
    changed: Vec<String>,
    /// The deployment as it is on disk, and its findings once a page has wanted them.
    on_disk: Result<Opened, InputError>,
    findings: Option<Result<Report, InputError>>,
    views: Vec<(Trial, Bytes)>,
}

impl Session {
    /// Bad input at the start is the command's error. Later it is only shown, until the files are mended.
    pub(crate) fn start(path: PathBuf, flags: DeploymentFlags, progress: Progress) -> Result<Self, InputError> {
        progress.stage("reading the deployment", 0);
        let library = Library::new();
        let mut watch = Watch::new(&path, &flags.overrides().against);
        let opened = flags.open_in(&path, &library)?;
        watch.follow(Ok(&opened));
        // Starting from the clock lets an open page tell a restarted server from the one it knew.
        let first_revision = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64);

        Ok(Self {
            path,
            flags,
            progress,
            library,
            watch,
            revision: watch::Sender::new(first_revision),
            changed: Vec::new(),
            on_disk: Ok(opened),
            findings: None,
            views: Vec::new(),
        })
    }

    pub(super) fn revisions(&self) -> watch::Receiver<u64> {
        self.revision.subscribe()
    }

    pub(super) fn work(mut self, jobs: &Receiver<Job>) {
        // The first page then finds its answer ready.
        self.view(Trial::default());
        loop {
            self.progress.clear();
            match jobs.recv_timeout(self.watch.pause()) {
                // The page has gone, or has asked something else since.
                Ok(job) if job.reply.is_closed() => {}
                Ok(job) => {
                    let answer = match job.question {
                        Question::View(trial) => self.view(trial),
                        Question::Explain(request) => self.explain(&request),
                        Question::Upgrade(request) => self.upgrade(&request),
                    };
                    _ = job.reply.send(answer);
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            if let Some(changed) = self.watch.changes() {
                self.read_again(changed);
            }
        }
    }

    fn read_again(&mut self, changed: Vec<String>) {
        tracing::info!("changed: {changed:?}");
        self.progress.stage("reading the deployment", 0);
        self.on_disk = self.flags.open_in(&self.path, &self.library);
        self.watch.follow(self.on_disk.as_ref());
        self.changed = changed;
        self.findings = None;
        self.views = Vec::new();
        self.revision.send_modify(|revision| *revision += 1);
    }

    fn view(&mut self, trial: Trial) -> Bytes {
        if let Some((_, view)) = self.views.iter().find(|(known, _)| *known == trial) {
            return view.clone();
        }
        let findings = self.findings.take().unwrap_or_else(|| self.check(self.on_disk()?));
        let view = findings.as_ref().map_err(Clone::clone).and_then(|findings| self.view_after(&trial, findings));
        let view = view.unwrap_or_else(|error| self.gzipped_view(None, None, Some(&error)));
        self.findings = Some(findings);
        self.views.insert(0, (trial, view.clone()));
        self.views.truncate(KEPT_VIEWS);
        view
    }

    fn view_after(&self, trial: &Trial, before: &Report) -> Result<Bytes, InputError> {
        if *trial == Trial::default() {
            return Contents::with(self.on_disk()?, before, &self.progress, |it| {
                self.gzipped_view(Some(it), None, None)
            });
        }
        let tried = trial.open(&self.flags, &self.path, &self.library)?;
        let after = self.check(&tried.opened)?;
        let outcome =
            Outcome { effect: Effect::between(before, &after), moved: tried.moved_classes()?, steps: &tried.steps };
        Contents::with(&tried.opened, &after, &self.progress, |it| self.gzipped_view(Some(it), Some(outcome), None))
    }

    fn gzipped_view(&self, contents: Option<&Contents>, outcome: Option<Outcome>, error: Option<&InputError>) -> Bytes {
        let view = View {
            revision: *self.revision.borrow(),
            changed: &self.changed,
            java_releases: Jdk::built_in_releases(),
            tomcat_versions: Tomcat::built_in_versions().iter().map(ToString::to_string).collect(),
            contents,
            outcome,
            error: error.map(ErrorReport::new),
        };
        gzipped(&view).into()
    }

    fn explain(&self, request: &ExplainRequest) -> Bytes {
        let opened = request.trial.open(&self.flags, &self.path, &self.library).map(|tried| tried.opened);
        let tell = self.progress.listener();
        match opened.and_then(|opened| diagnose::explain(&opened, &[], &request.log, &opened.options(), &tell)) {
            Ok(explained) => gzipped(&explained).into(),
            Err(error) => gzipped(&ErrorReport::new(&error)).into(),
        }
    }

    fn upgrade(&self, request: &UpgradeRequest) -> Bytes {
        let opened = self.flags.open_move(&self.path, request.java, request.tomcat, &self.library);
        match opened.and_then(|stages| UpgradeReport::of(&stages, &self.progress)) {
            Ok(report) => gzipped(&report).into(),
            Err(error) => gzipped(&ErrorReport::new(&error)).into(),
        }
    }

    fn on_disk(&self) -> Result<&Opened, InputError> {
        self.on_disk.as_ref().map_err(Clone::clone)
    }

    fn check(&self, opened: &Opened) -> Result<Report, InputError> {
        opened.check(&Options::default(), &self.progress)
    }
}
