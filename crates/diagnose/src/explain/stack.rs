//! The frames of a logged exception, placed in a deployment.

use flow::Frame;
use loader::{LoaderId, Name, Origin};

use super::log::{LoggedFrame, Trace, context};
use crate::survey::Survey;

/// Deeper frames are not placed.
const MOST_PLACED: usize = 64;

pub(super) struct Stack {
    /// The frames in deployed code, innermost first.
    pub(super) frames: Vec<Frame>,
    /// The class that ran into the failure, if the loader does not have it.
    pub(super) stranger: Option<String>,
    /// Whether a webapp's loader was searching when the exception was made.
    pub(super) in_webapp_loader: bool,
    /// Whether a plain `URLClassLoader` was, as the loaders that webapps share are.
    pub(super) in_url_loader: bool,
}

impl Stack {
    /// The stack of the exception at `position` in the chain, as code in `loader` would have made it.
    pub(super) fn of(survey: &Survey, loader: LoaderId, trace: &Trace, position: usize) -> Self {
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
        let in_webapp_loader = above.iter().any(|frame| frame.class.starts_with(context::WEBAPP_LOADER));
        let in_url_loader = above.iter().any(|frame| frame.class == "java.net.URLClassLoader");
        // What calls the container is beside the point if the container itself asked for the class.
        let is_containers = |frame: &&LoggedFrame| {
            frame.class.starts_with(context::CONTAINER) && !frame.class.starts_with(context::WEBAPP_LOADER)
        };
        let top = logged.get(above.len()).filter(|_| !above.iter().any(is_containers));
        let stranger = top.filter(|top| locate(loader, top.class).is_none()).map(|top| top.class.to_owned());

        // A caller gets the copy that its own loader sees, so the frames are placed from the outside in.
        let (mut frames, mut caller) = (Vec::new(), loader);
        let own: Vec<_> = logged.iter().filter(|frame| !is_platform(frame)).take(MOST_PLACED).collect();
        for frame in own.into_iter().rev() {
            if let Some(class) = locate(caller, frame.class).or_else(|| locate(loader, frame.class)) {
                caller = class.loader;
                frames.push(Frame::new(class, Name::new(frame.method), frame.file.map(Name::new), frame.line));
            }
        }
        frames.reverse();
        Self { frames, stranger, in_webapp_loader, in_url_loader }
    }

    /// Whether a predicted route ends in the method where this stack does.
    pub(super) fn ends_like(&self, route: &[Frame]) -> bool {
        let site = |frame: &Frame| (frame.class.name, frame.method);
        self.frames.first().map(site) == route.last().map(site)
    }
}

/// Lambdas, proxies and compiled pages are in no jar.
fn is_generated(frame: &LoggedFrame) -> bool {
    ["$$", "$Proxy", "$HibernateProxy"].iter().any(|mark| frame.class.contains(mark))
        && frame.line.is_none_or(|line| line == 0)
        || frame.class.starts_with(context::PAGES)
}
