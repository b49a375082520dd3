//! The mistakes in descriptors for which Tomcat refuses an application, in its words.

use deployment::{Place, Problem, ProblemKind};
use rustc_hash::FxHashSet;

use super::parse::Parser;
use super::{Descriptor, Mapping};
use crate::scanner::{illegal, thrown};
use deployment::xml::Element;

pub(super) const SERVLET_2_2: &str = "-//Sun Microsystems, Inc.//DTD Web Application 2.2//EN";
const SERVLET_2_3: &str = "-//Sun Microsystems, Inc.//DTD Web Application 2.3//EN";
/// The other DTDs of which Tomcat has a copy.
const OTHER_DTDS: [&str; 2] = [
    "-//Sun Microsystems, Inc.//DTD JSP Tag Library 1.1//EN",
    "-//Sun Microsystems, Inc.//DTD JSP Tag Library 1.2//EN",
];
pub(super) const FILE_NOT_FOUND: &str = "java.io.FileNotFoundException";

impl Parser<'_, '_> {
    /// Refuses a DTD of which Tomcat has no copy.
    pub(super) fn vet_dtd(&self, root: &Element) -> Result<(), Box<Problem>> {
        let Some(dtd) = root.dtd() else { return Ok(()) };
        let public = dtd.public.as_deref().unwrap_or("null");
        if [SERVLET_2_2, SERVLET_2_3].contains(&public) || OTHER_DTDS.contains(&public) || dtd.system.ends_with(".xsd")
        {
            return Ok(());
        }
        let message = format!(
            "Could not resolve XML resource [null] with public ID [{public}], system ID [{}] and base URI [file:{}] \
             to a known, local entity.",
            dtd.system, self.file
        );
        let mut problem =
            thrown(ProblemKind::Fatal, FILE_NOT_FOUND, message, Some(Place::new(self.file.clone(), None)));
        problem.summary = "the DOCTYPE names a DTD that the container does not have, and will not fetch".to_owned();
        Err(problem.into())
    }

    /// Fails on what Tomcat refuses as it parses a file, and keeps in `descriptor` what it refuses only if the file
    /// turns out to count.
    pub(super) fn vet(&self, root: &Element, descriptor: &mut Descriptor) -> Result<(), Box<Problem>> {
        for name in ["login-config", "jsp-config", "session-config"] {
            if let Some(second) = root.children_named(name).nth(1) {
                return Err(self.illegal(format!("<{name}> element is limited to 1 occurrence"), second));
            }
        }
        self.vet_tag_libraries(root)?;
        self.vet_distinct(root.children_named("message-destination"), "message-destination-name", |name| {
            format!("Duplicate message-destination name [{name}]")
        })?;
        for (element, what) in [("post-construct", "post construct"), ("pre-destroy", "@PreDestroy")] {
            self.vet_distinct(root.children_named(element), "lifecycle-callback-class", |class| {
                format!("Duplicate {what} method definition for class [{class}]")
            })?;
        }
        for element in root.children() {
            self.vet_values(element)?;
            descriptor.refusals.extend(self.later_refusal(element).map(|refusal| *refusal));
            let patterns = |child| element.children_named(child).flat_map(|it| self.mappings(it, "jsp"));
            match element.name() {
                "security-constraint" => descriptor.constrained_patterns.extend(patterns("web-resource-collection")),
                "jsp-config" => descriptor.page_patterns.extend(patterns("jsp-property-group")),
                _ => {}
            }
        }
        Ok(())
    }

    /// Servlet 2.4 moved `<taglib>` into `<jsp-config>`.
    fn vet_tag_libraries(&self, root: &Element) -> Result<(), Box<Problem>> {
        let is_old =
            root.dtd().and_then(|it| it.public.as_deref()).is_some_and(|it| [SERVLET_2_2, SERVLET_2_3].contains(&it));
        let outside: Vec<_> = root.children_named("taglib").collect();
        let inside: Vec<_> = root.children_named("jsp-config").flat_map(|it| it.children_named("taglib")).collect();
        let (placed, misplaced) = if is_old { (outside, inside) } else { (inside, outside) };
        if let Some(first) = misplaced.first() {
            return Err(self.illegal("taglib definition not consistent with specification version".to_owned(), first));
        }
        self.vet_distinct(placed.into_iter(), "taglib-uri", |uri| format!("Duplicate tag library URI [{uri}]"))
    }

    fn vet_distinct<'e>(
        &self,
        elements: impl Iterator<Item = &'e Element>,
        key: &str,
        message: impl Fn(&str) -> String,
    ) -> Result<(), Box<Problem>> {
        let mut seen = FxHashSet::default();
        for element in elements {
            if let Some(key) = self.text(element, key).filter(|key| !seen.insert(key.clone())) {
                return Err(self.illegal(message(&key), element));
            }
        }
        Ok(())
    }

    fn vet_values(&self, element: &Element) -> Result<(), Box<Problem>> {
        match element.name() {
            kind @ ("servlet" | "filter") if element.child_text(&format!("{kind}-name")) == Some("") => {
                Err(self.illegal(format!("Invalid <{kind}-name> [] in {kind} definition."), element))
            }
            "error-page" => self.number::<i32>(element, "error-code").map(drop),
            "session-config" => {
                self.number::<i32>(element, "session-timeout")?;
                let is_known = |mode: &str| ["COOKIE", "URL", "SSL"].contains(&mode) || mode.contains("${");
                let Some(mode) = element.children_named("tracking-mode").find(|it| !is_known(it.text())) else {
                    return Ok(());
                };
                let modes = self.scanner.api("servlet/SessionTrackingMode").dotted();
                Err(self.illegal(format!("No enum constant {modes}.{}", mode.text()), mode))
            }
            _ => Ok(()),
        }
    }

    fn later_refusal(&self, element: &Element) -> Option<Box<Problem>> {
        let has = |of: &Element, child| of.child(child).is_some();
        let mixes_methods =
            |collection: &Element| has(collection, "http-method") && has(collection, "http-method-omission");
        let message = match element.name() {
            "context-param" if !has(element, "param-name") || !has(element, "param-value") => {
                "Both parameter name and parameter value are required"
            }
            "filter-mapping" if !has(element, "url-pattern") && !has(element, "servlet-name") => {
                "Filter mapping must specify either a <url-pattern> or a <servlet-name>"
            }
            "security-constraint" if element.children().iter().any(mixes_methods) => {
                "It is not permitted to mix <http-method> and <http-method-omission> in the same web resource collection"
            }
            "servlet" => {
                let limits = element.child("multipart-config")?;
                let size = |name| self.number::<i64>(limits, name).err();
                let threshold = || self.number::<i32>(limits, "file-size-threshold").err();
                return size("max-file-size").or_else(|| size("max-request-size")).or_else(threshold);
            }
            _ => return None,
        };
        Some(self.illegal(message.to_owned(), element))
    }

    fn illegal(&self, message: String, element: &Element) -> Box<Problem> {
        illegal(message, &element.place(self.file)).into()
    }
}

impl Descriptor {
    /// Refuses what is wrong in the merged descriptor. Without `knows_defaults` it lacks the container's own servlets.
    pub(super) fn vet_merged(&self, knows_defaults: bool) -> Result<(), Box<Problem>> {
        if let Some(refusal) = self.refusals.first() {
            return Err(refusal.clone().into());
        }
        let of_settings =
            self.settings.iter().flat_map(|it| it.paths.iter().map(|(what, path)| (*what, path, &it.place)));
        let of_servlets = self.servlets.iter().filter_map(|it| Some(("JSP file", it.jsp_file.as_ref()?, &it.place)));
        for (what, path, place) in of_settings.chain(of_servlets) {
            if !path.starts_with('/') && !path.starts_with("${") && !self.may_be_servlet_2_2 {
                return Err(illegal(format!("{what} [{path}] must start with a '/'"), place).into());
            }
        }
        self.check_patterns(&self.constrained_patterns, "security constraint")?;
        // The pattern of a property group is mapped to the JSP servlet, if there is one.
        if !knows_defaults || self.servlets.find("jsp").is_some() {
            self.check_patterns(&self.page_patterns, "servlet mapping")?;
        }
        Ok(())
    }

    pub(super) fn check_mappings(&self, knows_defaults: bool) -> Result<(), Box<Problem>> {
        let kinds = [
            ("Filter", "filter", &self.filter_mappings[..], &self.filters, true),
            ("Servlet", "servlet", &self.servlet_mappings[..], &self.servlets, knows_defaults),
        ];
        for (title, kind, mappings, components, knows_all) in kinds {
            for Mapping { name, place, .. } in mappings {
                let may_be_default = !knows_all && ["default", "jsp"].contains(&name.as_str());
                if !may_be_default && components.find(name).is_none() {
                    let message = format!("{title} mapping specifies an unknown {kind} name [{name}]");
                    return Err(illegal(message, place).into());
                }
            }
            self.check_patterns(mappings, &format!("{kind} mapping"))?;
        }
        Ok(())
    }

    /// Servlet 12.2.
    fn check_patterns(&self, mappings: &[Mapping], role: &str) -> Result<(), Box<Problem>> {
        let is_filters = role == "filter mapping";
        let is_valid = |pattern: &str| match pattern {
            _ if pattern.contains("${") => true,
            _ if pattern.contains(['\n', '\r']) => false,
            "" => true,
            "*" if is_filters => true,
            _ if pattern.starts_with("*.") => !pattern.contains('/'),
            _ => (pattern.starts_with('/') || self.may_be_servlet_2_2 && !is_filters) && !pattern.contains("*."),
        };
        for Mapping { pattern, place, .. } in mappings {
            if let Some(pattern) = pattern.as_ref().filter(|pattern| !is_valid(pattern)) {
                return Err(illegal(format!("Invalid <url-pattern> [{pattern}] in {role}"), place).into());
            }
        }
        Ok(())
    }
}
