//! Notices when the files of a deployment change.
//!
//! It compares sizes and times at intervals. Unlike the system's notifications, that also works on network disks and
//! mounts into containers, and for folders that a build deletes and makes again.

mod effect;
mod scan;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use deployment::{Container, InputError};
use loader::Location;

pub(crate) use self::effect::Effect;
use self::scan::{Area, Stamps};
use crate::open::Opened;

const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
/// A pause is this many times as long as a scan, which bounds the share of a core that watching takes.
const PAUSE_PER_SCAN: u32 = 20;
/// Files that never come to rest are read anyway after this many scans.
const MOST_RESTLESS_SCANS: usize = 25;

pub(crate) struct Watch {
    /// Only grows, so that a file is still watched while it is broken or missing.
    areas: BTreeSet<Area>,
    /// The files as they were last read.
    read: Stamps,
    /// The files at the last scan, and for how many scans they have kept changing.
    seen: Stamps,
    restless: usize,
    next_scan: Instant,
    root: PathBuf,
}

impl Watch {
    /// Watches a command's PATH, and the `other_files` that its flags name.
    pub(crate) fn new<'a>(path: &Path, other_files: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let root = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let (read, seen, next_scan) = (Stamps::new(), Stamps::new(), Instant::now());
        let mut watch = Self { areas: BTreeSet::new(), read, seen, restless: 0, next_scan, root: root.clone() };
        let first = if root.is_dir() { Area::Server(root) } else { Area::Whole(root) };
        watch.add(other_files.into_iter().cloned().map(Area::Whole).chain([first]));
        watch
    }

    /// Also watches all that opening the deployment has read, or has failed to.
    pub(crate) fn follow(&mut self, opened: Result<&Opened, &InputError>) {
        if let Ok(opened) = opened
            && opened.settings.file().is_some()
        {
            self.add([Area::Server(opened.settings.root().to_owned())]);
        }
        let whole = |location: &Location| Area::Whole(location.path.clone());
        let deployment = match opened.map_err(Clone::clone).and_then(|opened| opened.deploy_loaders(&[])) {
            Ok(deployment) => deployment,
            Err(error) => return self.add(error.place.map(|place| Area::File(place.file.path))),
        };
        let mut areas: Vec<_> = deployment.applications.iter().map(|it| whole(&it.location)).collect();
        areas.extend(opened.into_iter().flat_map(Opened::added_sources).map(|source| whole(source.location())));
        for source in deployment.world.loaders().flat_map(|(_, loader)| loader.sources()) {
            let Location { path, inner, .. } = source.location();
            if !source.is_jdk() && path.is_absolute() {
                areas.push(whole(source.location()));
                let folder = path.parent().filter(|_| inner.is_none() && path.is_file());
                areas.extend(folder.map(|folder| Area::Jars(folder.to_owned())));
            }
        }
        let problems = deployment.applications.iter().flat_map(|it| &it.problems).chain(&deployment.problems);
        areas.extend(problems.filter_map(|problem| Some(Area::File(problem.place.as_ref()?.file.path.clone()))));
        self.root = deployment.root;
        self.add(areas);
    }

    fn add(&mut self, areas: impl IntoIterator<Item = Area>) {
        for area in areas {
            // A file that is known keeps its old stamp, so that a change during the reading is not missed.
            if self.areas.insert(area.clone()) {
                area.stamps().for_each(|(file, stamp)| _ = self.read.entry(file).or_insert(stamp));
            }
        }
    }

    /// How long until [`changes`](Self::changes) looks at the disk again.
    pub(crate) fn pause(&self) -> Duration {
        self.next_scan.saturating_duration_since(Instant::now())
    }

    /// The files that have changed since this last named any, once they have come to rest.
    pub(crate) fn changes(&mut self) -> Option<Vec<String>> {
        let start = Instant::now();
        if start < self.next_scan {
            return None;
        }
        let now: Stamps = self.areas.iter().flat_map(Area::stamps).collect();
        self.next_scan = Instant::now() + SHORTEST_PAUSE.max(start.elapsed() * PAUSE_PER_SCAN);
        self.restless = if now == self.seen { 0 } else { (self.restless + 1) % MOST_RESTLESS_SCANS };
        self.seen = now;
        if self.restless > 0 || self.seen == self.read {
            return None;
        }
        let before = std::mem::replace(&mut self.read, self.seen.clone());
        let files = before.keys().chain(self.read.keys()).filter(|&file| before.get(file) != self.read.get(file));
        let shown: BTreeSet<_> = files.map(|file| Location::new(file).relative_to(&self.root)).collect();
        Some(shown.into_iter().collect())
    }

    /// Waits for [`changes`](Self::changes).
    pub(crate) fn wait(&mut self) -> Vec<String> {
        loop {
            std::thread::sleep(self.pause());
            if let Some(files) = self.changes() {
                return files;
            }
        }
    }
}
