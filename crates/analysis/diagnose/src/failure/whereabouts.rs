//! Where a class that a loader misses does exist.

use artifacts::{Hint, hint_for};
use deployment::ProblemKind;
use loader::{LoaderId, Name, Source};

use crate::survey::Survey;
use crate::{Finding, SideRole};

/// What has left the JDK: how its names start, the first release without it, and what to do.
const REMOVED: &[(&str, u16, &str)] = &[
    ("sun/misc/BASE64", 9, "use java.util.Base64"),
    ("sun/misc/Cleaner", 9, "use java.lang.ref.Cleaner"),
    ("com/sun/image/codec/jpeg/", 9, "use javax.imageio"),
    ("javax/xml/bind/", 11, "add javax.xml.bind:jaxb-api and org.glassfish.jaxb:jaxb-runtime 2.3"),
    ("com/sun/xml/internal/bind/", 11, "add org.glassfish.jaxb:jaxb-runtime 2.3"),
    ("javax/activation/", 11, "add com.sun.activation:javax.activation"),
    ("javax/annotation/Generated", 11, "add javax.annotation:javax.annotation-api"),
    ("javax/annotation/PostConstruct", 11, "add javax.annotation:javax.annotation-api"),
    ("javax/annotation/PreDestroy", 11, "add javax.annotation:javax.annotation-api"),
    ("javax/annotation/Resource", 11, "add javax.annotation:javax.annotation-api"),
    ("javax/xml/ws/", 11, "add com.sun.xml.ws:jaxws-rt 2.3"),
    ("javax/jws/", 11, "add com.sun.xml.ws:jaxws-rt 2.3"),
    ("javax/xml/soap/", 11, "add com.sun.xml.messaging.saaj:saaj-impl 1.5"),
    ("org/omg/", 11, "add a CORBA implementation"),
    ("javax/rmi/CORBA/", 11, "add a CORBA implementation"),
    ("javax/rmi/PortableRemoteObject", 11, "add a CORBA implementation"),
    ("java/security/acl/", 14, "upgrade the code that uses it"),
    ("java/util/jar/Pack200", 14, "upgrade the code that uses it"),
    ("jdk/nashorn/", 15, "port the code to org.openjdk.nashorn:nashorn-core"),
    ("java/rmi/activation/", 17, "upgrade the code that uses it"),
    ("java/lang/Compiler", 21, "upgrade the code that uses it"),
];

/// What to do about a class that has left the JDK.
pub(crate) fn remedy_for_removal(class: Name) -> Option<&'static str> {
    REMOVED.iter().find(|(start, ..)| class.starts_with(start)).map(|&(.., remedy)| remedy)
}

/// The name that `loader` has the class under, if it is the same but for `javax` and `jakarta`.
pub(crate) fn in_other_namespace(survey: &Survey, loader: LoaderId, class: Name) -> Option<Name> {
    let other = match class.split_once('/')? {
        ("javax", rest) => Name::new(&format!("jakarta/{rest}")),
        ("jakarta", rest) => Name::new(&format!("javax/{rest}")),
        _ => return None,
    };
    survey.world.locate(loader, other).map(|_| other)
}

/// Every source of any loader that has the class.
pub(crate) fn holders<'a>(survey: &Survey<'a>, class: Name) -> impl Iterator<Item = (LoaderId, &'a Source)> + use<'a> {
    let loaders = survey.world.loaders();
    loaders.flat_map(move |(id, loader)| loader.sources_with_class(class).map(move |source| (id, source)))
}

/// Adds what is known of a class that `loader` does not find.
pub(super) fn add_whereabouts(survey: &Survey, finding: &mut Finding, loader: LoaderId, class: Name) {
    let (seeker, release) = (survey.label(loader), survey.world.jdk().release());
    let is_child = |holder| survey.world.lineage(holder).any(|parent| parent == loader);
    let holders = holders(survey, class).filter(|&(holder, _)| holder != loader);
    let nearest = holders.min_by_key(|&(holder, _)| survey.webapp_of(holder) != finding.webapp.as_deref());
    if let Some((holder, source)) = nearest {
        finding.sides.push(survey.side(holder, SideRole::Has, source, Some(class)));
        let why = match survey.webapp_of(holder) {
            _ if is_child(holder) => "a loader never looks into its children",
            Some(_) if survey.webapp_of(loader).is_some() => "webapps do not see each other's classes",
            _ => "it does not ask that loader for it",
        };
        finding.details.push(format!("{} has the class, but {seeker} cannot see it: {why}.", survey.label(holder)));
    }
    if let Some(other) = in_other_namespace(survey, loader, class) {
        let (wanted, present) = if class.starts_with("javax/") { ("javax", "jakarta") } else { ("jakarta", "javax") };
        let other = other.dotted();
        finding.details.push(format!("The code is written for {wanted}.*, and this is {present}.*: it has {other}."));
    }
    if let Some((_, since, remedy)) =
        REMOVED.iter().find(|(start, since, _)| class.starts_with(start) && release >= *since)
    {
        finding.details.push(format!("The JDK had the class until Java {since} removed it: {remedy}."));
    } else if class.starts_with("java/") {
        finding.details.push(format!("Java {release} has no such class: the code may be written for a newer Java."));
    }
    if let (None, [Hint::Member { name, .. }]) = (nearest, &hint_for(class)[..])
        && !survey.has_anything_under(loader, class.package())
    {
        finding.details.push(format!("The class's package is usually in {name}."));
    }
    if let Some(jar) = skipped_jar_with(survey, loader, class) {
        finding.details.push(format!("{jar} has the class, but the container skips that file."));
    }
}

fn skipped_jar_with(survey: &Survey, loader: LoaderId, class: Name) -> Option<String> {
    let own = survey.application_of(loader).into_iter().flat_map(|application| &application.problems);
    let skipped = own.chain(&survey.deployment.problems).filter(|problem| problem.kind == ProblemKind::Skipped);
    let mut files = skipped.filter_map(|problem| Some(&problem.place.as_ref()?.file));
    let holder = files.find(|file| survey.skipped_archive(file).is_some_and(|jar| jar.has_class(class)))?;
    Some(holder.relative_to(&survey.deployment.root))
}
