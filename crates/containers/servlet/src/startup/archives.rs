//! The archives that wholoads can read, and the JDK under the container cannot.

use deployment::{Place, Problem, ProblemKind};
use loader::{ReadError, Reading, Source, SourceKind};
use rayon::prelude::*;

use crate::descriptor::Scanned;
use crate::scanner::{Scanner, thrown};

impl Scanner<'_> {
    /// Fails if the container cannot open the application's archive or one of its jars.
    pub(super) fn open_archives(&self) -> Result<(), Box<Problem>> {
        let opening = Reading::opening_with(self.world.options());
        for war in self.app.roots.iter().filter(|root| root.kind() == SourceKind::Jar) {
            self.read(war, opening)?;
            self.read(war, Reading::Listing)?;
            check_signature(war)?;
        }
        for jar in &self.app.jars {
            if self.is_streamed(jar) {
                self.read(jar, Reading::Streaming)?;
                check_signed_classes(jar)?;
            } else {
                self.read(jar, opening)?;
            }
        }
        Ok(())
    }

    /// Fails if the container cannot list a jar that it scans, or read the classes in it.
    pub(super) fn read_scanned_jars(&self, scanned: &Scanned) -> Result<(), Box<Problem>> {
        for jar in scanned.fragments.iter().chain(&scanned.containers).filter(|jar| !self.is_streamed(jar)) {
            self.read(jar, Reading::Listing)?;
            check_signed_classes(jar)?;
        }
        Ok(())
    }

    fn is_streamed(&self, jar: &Source) -> bool {
        self.app.rules.streams_nested_jars && jar.location().inner.is_some()
    }

    fn read(&self, archive: &Source, reading: Reading) -> Result<(), Box<Problem>> {
        let release = self.world.jdk().release();
        match archive.refusal(reading, release) {
            Some(error) => Err(refused(&error, reading, release).into()),
            None => Ok(()),
        }
    }
}

fn refused(error: &ReadError, reading: Reading, release: u16) -> Problem {
    let summary = format!("Java {release} refuses {}: {}", error.location.file_name(), error.problem);
    let mut problem = Problem::new(ProblemKind::Fatal, summary, Some(Place::new(error.location.clone(), None)));
    problem.failure = error.thrown(release);
    if reading == Reading::Opening && error.problem.contains("field") {
        problem.details.push(format!("Repack or upgrade it, or try -D{}=true.", Reading::LENIENCY));
    }
    problem
}

fn check_signature(archive: &Source) -> Result<(), Box<Problem>> {
    let Some(message) = archive.signature_mismatch() else { return Ok(()) };
    let summary = "has signature files that are not of its manifest, as when a signed jar is merged into another";
    Err(wrongly_signed(archive, summary, message.to_owned()))
}

fn check_signed_classes(jar: &Source) -> Result<(), Box<Problem>> {
    if !jar.is_signed() || jar.class_names().is_empty() {
        return Ok(());
    }
    check_signature(jar)?;
    match jar.class_names().par_iter().find_map_first(|&class| jar.signature_mismatch_of(class)) {
        Some(message) => Err(wrongly_signed(jar, "has a class that has changed since it was signed", message)),
        None => Ok(()),
    }
}

fn wrongly_signed(archive: &Source, summary: &str, message: String) -> Box<Problem> {
    let place = Place::new(archive.location().clone(), None);
    let mut problem = thrown(ProblemKind::Fatal, "java.lang.SecurityException", message, Some(place));
    problem.summary = format!("{} {summary}", archive.location().file_name());
    problem.details.push("Leave META-INF/*.SF, *.RSA, *.DSA and *.EC out of it, or sign it again.".to_owned());
    problem.into()
}
