//! Deployment descriptors: `web.xml`, fragments and annotations, merged as the Servlet specification (8.2) says.

mod annotated;
mod conflicts;
mod fragments;
mod keyed;
mod merge;
mod mistakes;
mod ordering;
mod parse;

use std::collections::BTreeMap;

use deployment::{InputError, Place, Problem, ProblemKind};
use loader::{Location, Name};

use crate::classes::Catalogue;
use crate::files::File;
use crate::scanner::{Scanner, thrown, unparsable};
use conflicts::Setting;
use deployment::xml::{self, Element};
use fragments::Fragment;
pub(crate) use fragments::Scanned;
use keyed::Keyed;
pub(crate) use merge::names_in;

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
    /// What else fragments must agree on, by the name of its element.
    options: Parameters,
    /// Where the class is named.
    pub(crate) place: Place,
}

impl Component {
    fn new(name: String, class: Option<Name>, place: Place) -> Self {
        Self {
            name,
            class,
            jsp_file: None,
            load_on_startup: None,
            enabled: None,
            parameters: Parameters::new(),
            options: Parameters::new(),
            place,
        }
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
    pub(crate) listeners: Keyed<Component>,
    pub(crate) filters: Keyed<Component>,
    pub(crate) servlets: Keyed<Component>,
    pub(crate) filter_mappings: Vec<Mapping>,
    /// By their patterns.
    pub(crate) servlet_mappings: Keyed<Mapping>,
    pub(crate) references: Vec<Reference>,
    /// Classes and their methods.
    pub(crate) post_construct: Vec<(Name, String)>,
    pub(crate) pre_destroy: Vec<(Name, String)>,
    /// URIs and the paths of their tag libraries.
    pub(crate) taglibs: Vec<(String, String)>,
    /// Error pages, login pages, preludes and codas.
    pub(crate) pages: Vec<String>,
    settings: Keyed<Setting>,
    /// The URL patterns of security constraints, and of JSP property groups.
    constrained_patterns: Vec<Mapping>,
    page_patterns: Vec<Mapping>,
    /// What stops the application if this descriptor counts.
    refusals: Vec<Problem>,
    /// Servlet 2.2 lets a URL pattern or a page's path start without a slash.
    may_be_servlet_2_2: bool,
    name: Option<String>,
    absolute_ordering: Option<Vec<Slot>>,
    before: Vec<Slot>,
    after: Vec<Slot>,
}

/// All that an application declares.
pub(crate) struct Effective {
    pub(crate) descriptor: Descriptor,
    pub(crate) scanned: Scanned,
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

        if self.app.orders_absolutely {
            main.absolute_ordering.get_or_insert(vec![Slot::Others]);
        }
        let (fragments, scanned) = self.fragments(main.absolute_ordering.as_deref())?;
        let sources = [&self.app.classes[..], &scanned.fragments, &scanned.containers].concat();
        self.catalogue = Catalogue::new(&sources, &self.classes);

        if !main.metadata_complete {
            let scans_annotations = self.app.rules.scans_annotations;
            if scans_annotations {
                self.add_annotated(&mut main, &self.app.classes)?;
            }
            let mut descriptors = Vec::new();
            for Fragment { jar, mut descriptor } in fragments {
                if scans_annotations && !descriptor.metadata_complete {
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
        let knows_defaults = !self.app.default_descriptors.is_empty();
        main.check_mappings(knows_defaults)?;
        if self.app.rules.vets_descriptors {
            main.vet_merged(knows_defaults)?;
        }
        Ok(Effective { descriptor: main, scanned })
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
        let mut element = parsed.map_err(|error| self.refusal_of(error))?;
        if self.app.rules.ignores_prefixed_elements {
            element.forget_namespaces();
        }
        if element.name() == root {
            return parse::descriptor(self, &element, file);
        }
        let summary = format!("the file is ignored, since its root element is <{}> and not <{root}>", element.name());
        self.report(ProblemKind::Skipped, summary, Some(element.place(file)));
        Ok(Descriptor::default())
    }

    fn refusal_of(&self, error: InputError) -> Problem {
        if self.app.rules.blocks_external_entities && xml::needs_other_file(&error) {
            let message = "an entity stands for another file, which the container will not read".to_owned();
            return thrown(ProblemKind::Fatal, mistakes::FILE_NOT_FOUND, message, error.place.map(|place| *place));
        }
        unparsable(ProblemKind::Fatal, error)
    }
}
