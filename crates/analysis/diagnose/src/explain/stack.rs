//! The frames of a logged exception, placed in a deployment.

use flow::Frame;
use loader::{LoaderId, Name, Origin};
use logs::{LoggedFrame, context};

use super::replay::Replay;
use crate::survey::Survey;

/// Deeper frames are not placed.
const MOST_PLACED: usize = 64;

pub(super) struct Stack {
    /// The frames in deployed code, innermost first.
    pub(super) frames: Vec<Frame>,
    /// A class of the trace that the loader does not have, and that shows the trace to be from other code.
    pub(super) stranger: Option<String>,
    /// The kind of loader that was searching when the exception was made, if the frames show one.
    searcher: Option<Searcher>,
    /// Whether the container was making an object of a class that the webapp declares.
    pub(super) is_for_declared_class: bool,
    /// Whether a JSP is running, whose class is in no jar.
    pub(super) runs_page: bool,
}

#[derive(Clone, Copy)]
enum Searcher {
    Webapp,
    /// A plain `URLClassLoader`, as the loaders that webapps share are.
    Url,
    System,
}

impl Stack {
    /// The stack of the exception that is replayed, as its application would have made it.
    pub(super) fn of(survey: &Survey, replay: Replay) -> Self {
        let (Replay { trace, position, .. }, loader) = (replay, replay.loader(survey));
        let thrower = trace.chain[..=position].iter().rfind(|thrown| thrown.has_frames());
        let logged: Vec<_> = thrower.into_iter().flat_map(|it| it.frames()).filter(|it| !is_generated(it)).collect();
        let locate = |loader, class: &str| {
            let name = Name::from_dotted(class);
            survey.world.locate(loader, name).map(|found| found.origin_of(name))
        };
        let is_deployed = |class: &Origin| class.source.as_ref().is_some_and(|source| !survey.is_platform(source));
        let is_platform = |frame: &LoggedFrame| {
            locate(loader, frame.class).map_or(context::is_platform(frame.class), |class| !is_deployed(&class))
        };
        let above: Vec<_> = logged.iter().take_while(|frame| is_platform(frame)).collect();
        let is_above = |start: &str| above.iter().any(|frame| frame.class.starts_with(start));
        // Java 8's system loader is a `URLClassLoader` too.
        let searchers = [
            (context::WEBAPP_LOADER, Searcher::Webapp),
            ("sun.misc.Launcher$AppClassLoader", Searcher::System),
            ("java.net.URLClassLoader", Searcher::Url),
            ("jdk.internal.loader.ClassLoaders$AppClassLoader", Searcher::System),
        ];
        let searcher = searchers.into_iter().find(|(class, _)| is_above(class)).map(|(_, searcher)| searcher);
        // What calls the container is beside the point if the container itself asked for the class.
        let is_containers = |frame: &&LoggedFrame| {
            frame.class.starts_with(context::CONTAINER) && !frame.class.starts_with(context::WEBAPP_LOADER)
        };
        let top = logged.get(above.len()).filter(|_| !above.iter().any(is_containers));
        let is_unknown = |frame: &&LoggedFrame| locate(loader, frame.class).is_none();

        // A caller gets the copy that its own loader sees, so the frames are placed from the outside in.
        let (mut frames, mut caller) = (Vec::new(), loader);
        let is_placed = |frame: &&LoggedFrame| !is_platform(frame) || frame.class.starts_with(context::JNDI_FACTORIES);
        let placed: Vec<_> = logged.iter().filter(is_placed).take(MOST_PLACED).collect();
        for frame in placed.into_iter().rev() {
            if is_platform(frame) {
                // Tomcat's own factories are linked against the jars that it shares.
                caller = survey.deployment.shared_loader.unwrap_or(caller);
            } else if let Some(class) = locate(caller, frame.class).or_else(|| locate(loader, frame.class)) {
                caller = class.loader;
                let file = frame.file.map(Name::new);
                frames.push(Frame { class, method: Name::new(frame.method), file, line: frame.line });
            }
        }
        frames.reverse();

        // Webapps have libraries in common, so it is the code that calls those which tells them apart.
        let own_code = replay.application.map_or(&[][..], |index| &survey.deployment.applications[index].own_code);
        let runs_own_code = frames.iter().any(|it| it.class.source.as_ref().is_some_and(|it| own_code.contains(it)));
        let callers = logged[above.len()..].iter().take_while(|frame| !context::is_container(frame.class));
        let mut callers = callers.filter(|frame| !is_platform(frame) && is_compiled_from_source(frame));
        let is_in_doubt = top.is_some() && !runs_own_code && !replay.is_named(survey);
        let stranger = top.filter(is_unknown).or_else(|| callers.find(is_unknown).filter(|_| is_in_doubt));
        Self {
            frames,
            stranger: stranger.map(|frame| frame.class.to_owned()),
            searcher,
            is_for_declared_class: is_above(context::INSTANCE_MANAGER),
            runs_page: thrower.into_iter().flat_map(|it| it.frames()).any(|it| it.class.starts_with(context::PAGES)),
        }
    }

    /// The loader of the code that fails, where the application has `loader`.
    pub(super) fn viewer(&self, loader: LoaderId) -> LoaderId {
        self.frames.first().map_or(loader, |frame| frame.class.loader)
    }

    /// The loader that was asked for a class that is missing.
    pub(super) fn asked_loader(&self, survey: &Survey, loader: LoaderId) -> LoaderId {
        match (self.searcher, survey.deployment.shared_loader) {
            (Some(Searcher::Webapp), _) => loader,
            (Some(Searcher::Url), Some(shared)) if self.viewer(loader) == loader => shared,
            (Some(Searcher::System), _) => LoaderId::SYSTEM,
            _ => self.viewer(loader),
        }
    }

    /// Whether a predicted route ends in the method where this stack does.
    pub(super) fn ends_like(&self, route: &[Frame]) -> bool {
        let site = |frame: &Frame| (frame.class.name, frame.method);
        self.frames.first().map(site) == route.last().map(site)
    }
}

/// Scripts and classes that are made at run time have no line in a source file of Java or Kotlin.
fn is_compiled_from_source(frame: &LoggedFrame) -> bool {
    frame.line.is_some_and(|line| line > 0) && frame.file.is_some_and(|it| it.ends_with(".java") || it.ends_with(".kt"))
}

/// Lambdas, proxies and compiled pages are in no jar.
fn is_generated(frame: &LoggedFrame) -> bool {
    ["$$", "$Proxy", "$HibernateProxy"].iter().any(|mark| frame.class.contains(mark))
        && frame.line.is_none_or(|line| line == 0)
        || frame.class.starts_with(context::PAGES)
}
