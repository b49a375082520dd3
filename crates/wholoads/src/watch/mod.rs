//! Notices when the files of a deployment change, by comparing their sizes and times at intervals.
//!
//! Neither watcher of the `notify` crate (8.2) sees enough. The system's notifications miss a write to a linked jar,
//! and network disks need not send any. `PollWatcher` misses a jar that is replaced by an older one, and a second
//! write within one second, such as the end of a copy, unless it hashes every file at every scan.

mod area;
mod effect;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use deployment::{Container, Deployment, InputError};
use loader::{Location, image_root};

use self::area::{Area, Stamps};
pub(crate) use self::effect::Effect;
use crate::open::Opened;

const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
/// A pause is this many times as long as a scan, which bounds the share of a core that watching takes.
const PAUSE_PER_SCAN: u32 = 20;
/// Files that never stop changing are read anyway after this many scans.
const MOST_CHANGING_SCANS: usize = 25;

pub(crate) struct Watch {
    /// Only grows, so that a file is still watched while it is broken or missing.
    areas: BTreeSet<Area>,
    /// The files as they were when the deployment was last read.
    last_read: Stamps,
    last_scan: Stamps,
    /// How many scans in a row have differed from the one before.
    changing_scans: usize,
    next_scan: Instant,
    /// Changed files are named relative to this.
    root: PathBuf,
}

impl Watch {
    /// Watches a command's PATH, and the `other_files` that its flags name.
    pub(crate) fn new<'a>(path: &Path, other_files: impl IntoIterator<Item = &'a PathBuf>) -> Self {
        let root = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut watch = Self {
            areas: BTreeSet::new(),
            last_read: Stamps::new(),
            last_scan: Stamps::new(),
            changing_scans: 0,
            next_scan: Instant::now(),
            root: root.clone(),
        };
        for file in other_files {
            watch.add(Area::Whole(file.clone()));
        }
        watch.add(if root.is_dir() { Area::Server(root) } else { Area::Whole(root) });
        watch
    }

    /// Also watches all that opening the deployment has read, or has failed to.
    pub(crate) fn follow(&mut self, opened: Result<&Opened, &InputError>) {
        let opened = match opened {
            Ok(opened) => opened,
            Err(error) => return self.follow_error(error),
        };
        if opened.settings.file().is_some() {
            self.add(Area::Server(opened.settings.root().to_owned()));
        }
        if let Some(image) = &opened.settings.image {
            self.add(Area::Whole(opened.settings.resolve(&**image)));
        }
        match opened.deploy_loaders(&[]) {
            Ok(deployment) => self.follow_deployment(&deployment),
            Err(error) => return self.follow_error(&error),
        }
        for source in opened.added_sources() {
            self.add(Area::Whole(source.location().path.clone()));
        }
    }

    fn follow_error(&mut self, error: &InputError) {
        if let Some(place) = &error.place {
            self.add(Area::File(place.file.path.clone()));
        }
    }

    fn follow_deployment(&mut self, deployment: &Deployment) {
        self.root.clone_from(&deployment.root);
        for application in &deployment.applications {
            self.add(Area::Whole(application.location.path.clone()));
        }
        for source in deployment.world.loaders().flat_map(|(_, loader)| loader.sources()) {
            let Location { path, inner, .. } = source.location();
            // The jars of a built-in index have a label in place of a path.
            if source.is_jdk() || !path.is_absolute() {
                continue;
            }
            self.add(Area::Whole(path.clone()));
            // A jar that appears beside this one may join the same loader.
            if inner.is_none()
                && path.is_file()
                && let Some(folder) = path.parent()
            {
                self.add(Area::Jars(folder.to_owned()));
            }
        }
        // A broken jar is in no loader.
        let problems = deployment.applications.iter().flat_map(|it| &it.problems).chain(&deployment.problems);
        for place in problems.filter_map(|problem| problem.place.as_ref()) {
            self.add(Area::File(place.file.path.clone()));
        }
    }

    fn add(&mut self, area: Area) {
        // An image is unpacked anew each time, and its own file is watched.
        if self.areas.contains(&area) || image_root::contains(area.path()) {
            return;
        }
        for (file, stamp) in area.stamps() {
            // A file that is known keeps its old stamp, so that a change during the reading is not missed.
            self.last_read.entry(file).or_insert(stamp);
        }
        self.areas.insert(area);
    }

    /// How long until [`changes`](Self::changes) looks at the disk again.
    pub(crate) fn pause(&self) -> Duration {
        self.next_scan.saturating_duration_since(Instant::now())
    }

    /// The files that have changed since this last named any, once they have stopped changing.
    pub(crate) fn changes(&mut self) -> Option<Vec<String>> {
        let start = Instant::now();
        if start < self.next_scan {
            return None;
        }
        let changed = self.scan();
        self.next_scan = Instant::now() + SHORTEST_PAUSE.max(start.elapsed() * PAUSE_PER_SCAN);
        changed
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

    fn scan(&mut self) -> Option<Vec<String>> {
        let now: Stamps = self.areas.iter().flat_map(Area::stamps).collect();
        let is_changing = now != self.last_scan;
        self.last_scan = now;
        if is_changing {
            // A WAR is still being copied, or a build is still writing classes.
            self.changing_scans += 1;
            if self.changing_scans < MOST_CHANGING_SCANS {
                return None;
            }
        }
        self.changing_scans = 0;
        if self.last_scan == self.last_read {
            return None;
        }
        let before = std::mem::replace(&mut self.last_read, self.last_scan.clone());
        let after = &self.last_read;
        let changed = before.keys().chain(after.keys()).filter(|&file| before.get(file) != after.get(file));
        let names: BTreeSet<_> = changed.map(|file| Location::new(file).relative_to(&self.root)).collect();
        Some(names.into_iter().collect())
    }
}
