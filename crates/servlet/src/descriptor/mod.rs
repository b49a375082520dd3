//! Deployment descriptors: `web.xml`, fragments and annotations, merged as the Servlet specification (8.2) says.

mod annotated;
mod merge;
mod ordering;
mod parse;

use std::collections::BTreeMap;

use deployment::{InputError, Place, Problem, ProblemKind};
use loader::{Location, Name, Source, SourceKind};

use crate::classes::Catalogue;
use crate::files::File;
use crate::scanner::{Scanner, unparsable};
use crate::xml::{self, Element};

pub(crate) type Parameters = BTreeMap<String, String>;

/// A listener, filter or servlet.
#[derive(Clone)]
pub(crate) struct Component {
    pub(crate) name: String,
    pub(crate) class: Option<Name>,
    pub(crate) jsp_file: Option<String>,
    pub(crate) load_on_startup: Option<i32>,
    pub(crate) enabled: Option<bool>,
    pub(crate) parameters: Parameters,
    /// Where the class is named.
    pub(crate) place: Place,
}

impl Component {
    fn new(name: String, class: Option<Name>, place: Place) -> Self {
        Self { name, class, jsp_file: None, load_on_startup: None, enabled: None, parameters: Parameters::new(), place }
    }
}

/// Sends requests to the servlet or filter `name`.
#[derive(Clone)]
pub(crate) struct Mapping {
    pub(crate) name: String,
    /// `None` for a filter that is mapped to a servlet's name.
    pub(crate) pattern: Option<String>,
    pub(crate) place: Place,
}

/// A JNDI entry that the application declares.
#[derive(Clone)]
pub(crate) struct Reference {
    pub(crate) element: &'static str,
    pub(crate) name: String,
    pub(crate) class: Option<Name>,
    pub(crate) injected_into: Vec<Name>,
    pub(crate) place: Place,
}

/// A place in an ordering.
#[derive(Clone, PartialEq, Eq)]
enum Slot {
    Named(String),
    Others,
}

#[derive(Clone, Default)]
pub(crate) struct Descriptor {
    pub(crate) metadata_complete: bool,
    pub(crate) parameters: Parameters,
    pub(crate) listeners: Vec<Component>,
    pub(crate) filters: Vec<Component>,
    pub(crate) servlets: Vec<Component>,
    pub(crate) filter_mappings: Vec<Mapping>,
    pub(crate) servlet_mappings: Vec<Mapping>,
    pub(crate) references: Vec<Reference>,
    /// Classes and their methods.
    pub(crate) post_construct: Vec<(Name, String)>,
    pub(crate) pre_destroy: Vec<(Name, String)>,
    /// URIs and the paths of their tag libraries.
    pub(crate) taglibs: Vec<(String, String)>,
    /// Error pages, login pages, preludes and codas.
    pub(crate) pages: Vec<String>,
    /// Servlet 2.2 lets a URL pattern start without a slash.
    may_be_servlet_2_2: bool,
    name: Option<String>,
    absolute_ordering: Option<Vec<Slot>>,
    before: Vec<Slot>,
    after: Vec<Slot>,
}

/// A jar, with its `web-fragment.xml` or an empty one.
struct Fragment {
    jar: Source,
    descriptor: Descriptor,
}

const FRAGMENT_PATH: &str = "META-INF/web-fragment.xml";

impl Fragment {
    fn place(&self) -> Place {
        Place::new(self.jar.location().join(FRAGMENT_PATH), None)
    }
}

/// All that an application declares.
pub(crate) struct Effective {
    pub(crate) descriptor: Descriptor,
    /// The jars whose initializers run, if any descriptor declares an order.
    pub(crate) ordered_jars: Option<Vec<Source>>,
}

impl Scanner<'_> {
    /// Reads and merges all descriptors, and fills the catalogue.
    pub(crate) fn effective_descriptor(&mut self) -> Result<Effective, Box<Problem>> {
        let mut defaults = Descriptor::default();
        for (location, bytes) in self.app.default_descriptors.iter().rev() {
            let descriptor = self.read_descriptor(xml::parse(bytes, location), location, "web-app")?;
            defaults.merge(vec![descriptor])?;
        }
        let containers = self.descriptor_in(self.web_file("WEB-INF/tomcat-web.xml"), "web-app")?;
        let mut main = self.descriptor_in(self.web_file("WEB-INF/web.xml"), "web-app")?;

        let is_scanned = |source: &Source| self.app.pluggability_filter.accepts(source.location().file_name());
        let mut fragments = Vec::new();
        if main.absolute_ordering.as_ref().is_none_or(|order| !order.is_empty()) {
            for jar in self.app.jars.iter().filter(|jar| is_scanned(jar)) {
                let descriptor = self.descriptor_in(File::find(jar, FRAGMENT_PATH), "web-fragment")?;
                fragments.push(Fragment { jar: jar.clone(), descriptor });
            }
        }
        let is_ordered = main.absolute_ordering.is_some()
            || fragments.iter().any(|it| !it.descriptor.before.is_empty() || !it.descriptor.after.is_empty());
        let fragments = ordering::order(main.absolute_ordering.as_deref(), fragments)?;
        let jars: Vec<_> = fragments.iter().map(|fragment| fragment.jar.clone()).collect();

        let mut shared = if self.app.scans_class_path { self.classes.shared_sources() } else { Vec::new() };
        shared.retain(|source| source.kind() == SourceKind::Folder || is_scanned(source));
        self.catalogue = Catalogue::new(&[&self.app.classes[..], &jars, &shared].concat(), &self.classes);

        if !main.metadata_complete {
            self.add_annotated(&mut main, &self.app.classes)?;
            let mut descriptors = Vec::new();
            for Fragment { jar, mut descriptor } in fragments {
                if !descriptor.metadata_complete {
                    let mut annotated = Descriptor::default();
                    self.add_annotated(&mut annotated, &[jar])?;
                    descriptor.merge(vec![annotated])?;
                }
                descriptors.push(descriptor);
            }
            main.merge(descriptors)?;
        }
        main.merge(vec![containers])?;
        main.merge(vec![defaults])?;
        // Without the container's own file, a mapping may name a servlet that only it declares.
        main.check_mappings(!self.app.default_descriptors.is_empty())?;
        Ok(Effective { descriptor: main, ordered_jars: is_ordered.then_some(jars) })
    }

    fn descriptor_in(&mut self, file: Option<File>, root: &str) -> Result<Descriptor, Box<Problem>> {
        file.map_or(Ok(Descriptor::default()), |file| self.read_descriptor(file.xml(), &file.location(), root))
    }

    fn read_descriptor(
        &mut self,
        parsed: Result<Element, InputError>,
        file: &Location,
        root: &str,
    ) -> Result<Descriptor, Box<Problem>> {
        let element = parsed.map_err(|error| unparsable(ProblemKind::Fatal, error))?;
        if element.name() == root {
            return parse::descriptor(self, &element, file);
        }
        let summary = format!("the file is ignored, since its root element is <{}> and not <{root}>", element.name());
        self.report(ProblemKind::Skipped, summary, Some(element.place(file)));
        Ok(Descriptor::default())
    }
}
