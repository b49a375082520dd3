//! What a deployment's applications are, in words.

use deployment::{Application, Deployment};

use crate::output::counted;

/// The nouns, by how the name of an application's loader starts. `assets/words.js` has the same.
const KINDS: [(&str, &str); 5] =
    [("webapp:", "webapp"), ("ear:", "EAR"), ("bundle:", "bundle"), ("launched", "application"), ("", "loader")];

/// Such as `2 webapps` and `1 loader`. Only a servlet container with nothing in it has `0 webapps`.
pub(super) fn census(deployment: &Deployment) -> Vec<String> {
    let noun_of = |application: &Application| {
        let name = &deployment.world.loader(application.loader).name;
        KINDS.into_iter().find_map(|(start, noun)| name.starts_with(start).then_some(noun))
    };
    let nouns: Vec<_> = deployment.applications.iter().filter_map(noun_of).collect();
    if nouns.is_empty() && deployment.platform.servlet_namespace.is_some() {
        return vec![counted(0, "webapp")];
    }
    let counts = KINDS.map(|(_, noun)| (nouns.iter().filter(|&&it| it == noun).count(), noun));
    counts.into_iter().filter(|&(count, _)| count > 0).map(|(count, noun)| counted(count, noun)).collect()
}
