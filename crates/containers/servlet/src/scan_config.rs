//! What a container says of a web application, for [`scan`](crate::scan).

use std::collections::BTreeMap;
use std::sync::Arc;

use deployment::Change;
use loader::{LoaderId, Location, Source};
use settings::Framework;
use wildmatch::WildMatch;

use crate::{Namespace, Program, StartupRules};

/// Which jars a scan reads, by file name. Patterns have `*` and `?`.
#[derive(Clone, Hash, Debug)]
pub struct JarFilter {
    pub skip: Vec<String>,
    /// Exceptions to `skip`, or, if `scans_by_default` is false, the only jars that are read.
    pub scan: Vec<String>,
    pub scans_by_default: bool,
    /// Whether `skip` is the server's list, and not the application's own.
    pub is_servers: bool,
}

impl Default for JarFilter {
    fn default() -> Self {
        Self { skip: Vec::new(), scan: Vec::new(), scans_by_default: true, is_servers: false }
    }
}

impl JarFilter {
    /// Whether the jar of this file name is read.
    pub fn accepts(&self, jar: &str) -> bool {
        let matches = |patterns: &[String]| patterns.iter().any(|pattern| WildMatch::new(pattern).matches(jar));
        if self.scans_by_default {
            !matches(&self.skip) || matches(&self.scan)
        } else {
            matches(&self.scan) && !matches(&self.skip)
        }
    }
}

/// A web application as its container has set it up. Set its fields, then [`scan`](crate::scan) it.
#[derive(Clone, Debug)]
pub struct ScanConfig {
    /// What the container calls it in messages.
    pub name: String,
    pub rules: StartupRules,
    /// The document root, and any other tree that is mounted at `/`, in the order of search.
    pub roots: Vec<Source>,
    /// What stands for `WEB-INF/classes`, in the order of search.
    pub classes: Vec<Source>,
    /// The jars of `WEB-INF/lib`, in the order of search.
    pub jars: Vec<Source>,
    pub loader: LoaderId,
    /// The loader of the container's own classes.
    pub container_loader: LoaderId,
    /// The container's own jars, whose initializers are modelled and not listed.
    pub provided: Vec<Source>,
    pub namespace: Namespace,
    /// The container's `web.xml` files and their contents, the most general first: `conf/web.xml`, `web.xml.default`.
    pub default_descriptors: Vec<(Location, Arc<[u8]>)>,
    /// The jars that are read for fragments and annotations.
    pub pluggability_filter: JarFilter,
    /// The jars that are read for tag libraries.
    pub tld_filter: JarFilter,
    /// Whether `web.xml` is taken to order all fragments, if it has no `<absolute-ordering>`.
    pub orders_absolutely: bool,
    /// Whether the jars of the parent loaders are scanned too.
    pub scans_class_path: bool,
    /// Initializers of the parent loaders whose dotted name has a match are not run.
    pub initializer_filter: Option<regex::Regex>,
    /// Whether a servlet that fails to load on start-up stops the application.
    pub fails_if_servlet_fails: bool,
    /// Whether the application may use the container's own servlets.
    pub privileged: bool,
    /// The system properties that the container sets, for `${name}` in descriptors.
    pub properties: BTreeMap<String, String>,
    /// Whether the container may give the application context parameters beside those of its descriptors.
    pub has_other_parameters: bool,
    /// What `ServletContext.getServerInfo` gives, by which libraries tell containers apart.
    pub server_info: Option<String>,
    /// The user's rules, which add to the built-in ones.
    pub frameworks: Vec<Framework>,
    /// Set if a `main` starts it, and no container does.
    pub program: Option<Program>,
}

impl ScanConfig {
    /// An application with no classes yet, and Tomcat's defaults.
    pub fn new(root: Source, loader: LoaderId, container_loader: LoaderId, namespace: Namespace) -> Self {
        Self {
            name: String::new(),
            rules: StartupRules::SPECIFICATION,
            roots: vec![root],
            classes: Vec::new(),
            jars: Vec::new(),
            loader,
            container_loader,
            provided: Vec::new(),
            namespace,
            default_descriptors: Vec::new(),
            pluggability_filter: JarFilter::default(),
            tld_filter: JarFilter::default(),
            orders_absolutely: false,
            scans_class_path: true,
            initializer_filter: None,
            fails_if_servlet_fails: false,
            privileged: false,
            properties: BTreeMap::new(),
            has_other_parameters: true,
            server_info: None,
            frameworks: Vec::new(),
            program: None,
        }
    }

    /// Takes in those of `changes` that bear on the scan of the application at `path`.
    pub(crate) fn apply(&mut self, changes: &[Change], path: &str) {
        for change in changes {
            match change {
                Change::AbsoluteOrdering { application } if application == path => self.orders_absolutely = true,
                Change::SkipScan(jar) => {
                    let filters = [&mut self.pluggability_filter, &mut self.tld_filter];
                    filters.into_iter().filter(|it| it.is_servers).for_each(|filter| filter.skip.push(jar.clone()));
                }
                _ => {}
            }
        }
    }
}
