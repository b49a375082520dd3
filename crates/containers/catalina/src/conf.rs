//! The XML files under conf/: server.xml, its hosts, and the defaults and descriptors of their webapps.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use deployment::InputError;
use loader::{Location, image_root};
use servlet::deployer::ContextName;

use crate::element::{Element, Parsed};
use crate::files::ConfigFiles;
use crate::properties::Properties;

/// What counts for class loading in the server.xml that Tomcat ships.
const DEFAULT_SERVER_XML: &str = r#"<Server>
<Listener className="org.apache.catalina.core.JreMemoryLeakPreventionListener"/>
<Service><Engine name="Catalina" defaultHost="localhost"><Host name="localhost"/></Engine></Service></Server>"#;

/// A context descriptor. One that cannot be read stops only the webapps that it applies to.
pub(crate) type Descriptor = Result<Element, InputError>;

#[derive(Debug)]
pub(crate) struct Conf {
    pub(crate) server: Element,
    /// Whether `server` comes from a file, and is not the default.
    pub(crate) has_server_xml: bool,
    /// The default host comes first, and there is always one.
    pub(crate) hosts: Vec<Host>,
}

#[derive(Debug)]
pub(crate) struct Host {
    pub(crate) name: String,
    pub(crate) element: Element,
    pub(crate) app_base: PathBuf,
    pub(crate) legacy_app_base: PathBuf,
    /// Where its descriptors are: conf/Catalina/localhost.
    pub(crate) descriptor_folder: PathBuf,
    /// conf/context.xml, and the host's context.xml.default.
    pub(crate) default_contexts: Vec<Descriptor>,
    /// conf/web.xml, and the host's web.xml.default.
    pub(crate) default_web_xmls: Vec<(Location, Arc<[u8]>)>,
    pub(crate) descriptors: Vec<(ContextName, Descriptor)>,
}

impl Conf {
    pub(crate) fn read(files: &ConfigFiles, base: &Path, properties: &Properties) -> Result<Self, InputError> {
        let file = base.join("conf/server.xml");
        let bytes = files.read(&file)?;
        let text = bytes.as_deref().unwrap_or(DEFAULT_SERVER_XML.as_bytes());
        let server = Element::parse_including(text, Location::new(&file), properties, files, base, Parsed::WithItsUrl)?;

        let mut hosts = Vec::new();
        for engine in server.children_named("Service").flat_map(|service| service.children_named("Engine")) {
            let mut elements: Vec<&Element> = engine.children_named("Host").collect();
            elements.sort_by_key(|host| host.get("name") != engine.get("defaultHost"));
            for host in elements {
                hosts.push(Host::read(files, base, engine, host, properties)?);
            }
        }
        if hosts.is_empty() {
            let error = InputError::new("there is no <Host> in <Server><Service><Engine>, so nothing is deployed");
            return Err(server.place().into_iter().fold(error, InputError::at));
        }
        Ok(Self { server, has_server_xml: bytes.is_some(), hosts })
    }

    /// The JNDI resources that all webapps can link to.
    pub(crate) fn global_resources(&self) -> impl Iterator<Item = &Element> {
        self.server.children_named("GlobalNamingResources").flat_map(|global| global.children_named("Resource"))
    }
}

impl Host {
    /// The defaults, then those of single webapps.
    pub(crate) fn all_descriptors(&self) -> impl Iterator<Item = &Descriptor> {
        self.default_contexts.iter().chain(self.descriptors.iter().map(|(_, descriptor)| descriptor))
    }

    fn read(
        files: &ConfigFiles,
        base: &Path,
        engine: &Element,
        element: &Element,
        properties: &Properties,
    ) -> Result<Self, InputError> {
        let name = element.get("name").unwrap_or("localhost").to_lowercase();
        let folder = match element.get("xmlBase") {
            Some(folder) => image_root::join(base, folder),
            None => {
                let of_engine = image_root::join(&base.join("conf"), engine.get("name").unwrap_or("Catalina"));
                image_root::join(&of_engine, &name)
            }
        };
        let descriptor = |file: PathBuf, parsed: Parsed| {
            let bytes = files.read(&file).transpose()?;
            Some(bytes.and_then(|bytes| {
                Element::parse_including(&bytes, Location::new(file), properties, files, base, parsed)
            }))
        };
        let mut default_web_xmls = Vec::new();
        for file in [base.join("conf/web.xml"), folder.join("web.xml.default")] {
            default_web_xmls.extend(files.read(&file)?.map(|bytes| (Location::new(file), bytes)));
        }
        let named = |file: &String| {
            Some((ContextName::of_file(file, "xml")?, descriptor(folder.join(file), Parsed::FirstAsStream)?))
        };
        let default_contexts = [base.join("conf/context.xml"), folder.join("context.xml.default")];
        Ok(Self {
            name,
            element: element.clone(),
            app_base: image_root::join(base, element.get("appBase").unwrap_or("webapps")),
            legacy_app_base: image_root::join(base, element.get("legacyAppBase").unwrap_or("webapps-javaee")),
            default_contexts: default_contexts
                .into_iter()
                .filter_map(|file| descriptor(file, Parsed::WithItsUrl))
                .collect(),
            default_web_xmls,
            descriptors: files.list(&folder).iter().filter_map(named).collect(),
            descriptor_folder: folder,
        })
    }
}
