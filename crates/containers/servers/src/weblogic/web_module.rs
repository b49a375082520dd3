//! A WAR, alone or in an EAR, and its weblogic.xml.

use deployment::xml::Element;
use deployment::{Delegate, Place, Problem, Repositories};
use loader::{Location, Source, SourceKind, Unordered};
use servlet::archive::{class_path_in, jars_of, read_descriptor};
use servlet::deployer::{Planned, Webapp};
use settings::Located;

use super::filter::{Filter, unmodelled};

/// A web module that has been opened far enough to know its context path.
pub(super) struct WebModule {
    location: Location,
    root: Result<Source, Problem>,
    /// weblogic.xml, and where it is.
    descriptor: Option<(Element, Location)>,
    /// The position of its EAR among the domain's.
    pub(super) ear: Option<usize>,
    /// The jars and folders of its EAR that the `Class-Path` of its manifest names.
    pub(super) from_ear: Vec<Source>,
    pub(super) problems: Vec<Problem>,
}

/// What WebLogic knows of a webapp, beyond what any container does.
#[derive(Default)]
pub(super) struct ModuleContext {
    /// The position of its EAR among the domain's.
    pub(super) ear: Option<usize>,
    pub(super) filter: Filter,
    pub(super) filter_place: Option<Place>,
}

impl WebModule {
    pub(super) fn open(location: Location, root: Result<Source, Problem>) -> Self {
        let mut module =
            Self { location, root, descriptor: None, ear: None, from_ear: Vec::new(), problems: Vec::new() };
        if let Ok(root) = &module.root {
            match read_descriptor(root, "WEB-INF/weblogic.xml") {
                Ok(descriptor) => module.descriptor = descriptor,
                Err(problem) => module.problems.push(problem),
            }
        }
        module
    }

    /// The context path that its weblogic.xml gives it.
    pub(super) fn context_root(&self) -> Option<String> {
        let (descriptor, _) = self.descriptor.as_ref()?;
        descriptor.child_text("context-root").map(context_path)
    }
}

pub(super) fn read(planned: &Planned<WebModule>, release: u16) -> Webapp<ModuleContext> {
    let module = &planned.declaration;
    let context = ModuleContext { ear: module.ear, ..ModuleContext::default() };
    let mut webapp = Webapp::new(planned, module.root.clone(), Delegate::PARENT_FIRST, context);
    // An EAR may have a module of static pages.
    webapp.must_hold_code &= module.ear.is_none();
    match &webapp.root {
        Some(root) => {
            let jar_order = planned.described.as_ref().map_or(&[][..], |described| &described.jar_order);
            webapp.repositories = own_class_path(root, jar_order, release, &mut webapp.problems);
            webapp.repositories.sources.extend_from_slice(&module.from_ear);
        }
        None => webapp.location = module.location.clone(),
    }
    if let Some((descriptor, file)) = &module.descriptor {
        configure(&mut webapp, descriptor, file);
    }
    webapp.problems.extend_from_slice(&module.problems);
    webapp
}

/// WEB-INF/classes, the jars that `jar_order` names, and the other jars, whose order nothing that is published gives.
fn own_class_path(
    root: &Source,
    jar_order: &[Located<String>],
    release: u16,
    problems: &mut Vec<Problem>,
) -> Repositories {
    let paths = [vec!["WEB-INF/classes".to_owned()], jars_of(root, "WEB-INF/lib", &[".jar"])].concat();
    let mut sources = class_path_in(root, paths, release, problems);
    let first_jar = sources.iter().take_while(|source| source.kind() == SourceKind::Folder).count();
    let rank = |jar: &Source| jar_order.iter().position(|name| **name == jar.location().file_name());
    let jars = &mut sources[first_jar..];
    jars.sort_by_key(|jar| rank(jar).unwrap_or(usize::MAX));
    let first_unordered = first_jar + jars.iter().filter_map(rank).count();
    Repositories { unordered: vec![Unordered { sources: first_unordered..sources.len(), observed: false }], sources }
}

/// Takes in weblogic.xml.
fn configure(webapp: &mut Webapp<ModuleContext>, descriptor: &Element, file: &Location) {
    webapp.problems.extend(unmodelled(descriptor, file));
    let Some(container) = descriptor.child("container-descriptor") else { return };
    webapp.context.filter = Filter::read(container);
    webapp.context.filter_place = Some(container.place(file));
    if let Some(flag) = container.child("prefer-web-inf-classes") {
        let prefers = flag.text().eq_ignore_ascii_case("true") || flag.text() == "1";
        webapp.delegate = Delegate { parent_first: !prefers, set_at: Some(flag.place(file)) };
    }
}

pub(super) fn context_path(context_root: &str) -> String {
    format!("/{}", context_root.trim_matches('/'))
}
