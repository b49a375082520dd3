//! The order of fragments (Servlet 8.2.2). Fragments that nothing orders keep the order of their jars.

use deployment::{Problem, ProblemKind};

use super::{Fragment, Slot};
use crate::scanner::illegal;

/// The fragments that count, in order.
pub(super) fn order(absolute: Option<&[Slot]>, fragments: Vec<Fragment>) -> Result<Vec<Fragment>, Box<Problem>> {
    let indices = match absolute {
        Some(slots) => absolute_order(slots, &fragments),
        None => relative_order(&fragments)?,
    };
    let mut fragments: Vec<_> = fragments.into_iter().map(Some).collect();
    Ok(indices.into_iter().filter_map(|index| fragments[index].take()).collect())
}

fn find(fragments: &[Fragment], slot: &Slot) -> Option<usize> {
    let Slot::Named(name) = slot else { return None };
    fragments.iter().position(|fragment| fragment.descriptor.name.as_ref() == Some(name))
}

fn absolute_order(slots: &[Slot], fragments: &[Fragment]) -> Vec<usize> {
    let named: Vec<_> = slots.iter().filter_map(|slot| find(fragments, slot)).collect();
    let fill = |slot: &Slot| match slot {
        Slot::Others => (0..fragments.len()).filter(|index| !named.contains(index)).collect(),
        Slot::Named(_) => Vec::from_iter(find(fragments, slot)),
    };
    slots.iter().flat_map(fill).collect()
}

fn relative_order(fragments: &[Fragment]) -> Result<Vec<usize>, Box<Problem>> {
    check_names(fragments)?;
    // (earlier, later)
    let mut edges = Vec::new();
    for (index, Fragment { descriptor, .. }) in fragments.iter().enumerate() {
        edges.extend(descriptor.before.iter().filter_map(|slot| Some((index, find(fragments, slot)?))));
        edges.extend(descriptor.after.iter().filter_map(|slot| Some((find(fragments, slot)?, index))));
    }
    let mut first: Vec<_> = fragments.iter().map(|it| it.descriptor.before.contains(&Slot::Others)).collect();
    let mut last: Vec<_> = fragments.iter().map(|it| it.descriptor.after.contains(&Slot::Others)).collect();
    // What precedes a fragment that precedes the others does so too, and likewise at the end.
    while let Some(&(earlier, later)) = edges.iter().find(|&&(a, b)| first[b] && !first[a] || last[a] && !last[b]) {
        first[earlier] |= first[later];
        last[later] |= last[earlier];
    }
    if let Some(index) = (0..fragments.len()).find(|&index| first[index] && last[index]) {
        let message = "Multiple <others> entries nested in <ordering> element".to_owned();
        let mut problem = illegal(message, &fragments[index].place());
        problem.summary = "the fragment must come both before and after the others".to_owned();
        return Err(problem.into());
    }

    let mut order = Vec::new();
    for group in [(true, false), (false, false), (false, true)] {
        let mut waiting: Vec<_> = (0..fragments.len()).filter(|&index| (first[index], last[index]) == group).collect();
        while let Some(&stuck) = waiting.first() {
            let is_free =
                |&index: &usize| !edges.iter().any(|&(earlier, later)| later == index && waiting.contains(&earlier));
            let (free, rest): (Vec<_>, _) = waiting.iter().copied().partition(is_free);
            if free.is_empty() {
                let message = "Fragment relative ordering contains circular references. \
                               This can be resolved by using absolute ordering in web.xml.";
                return Err(illegal(message.to_owned(), &fragments[stuck].place()).into());
            }
            order.extend(free);
            waiting = rest;
        }
    }
    Ok(order)
}

fn check_names(fragments: &[Fragment]) -> Result<(), Box<Problem>> {
    for name in fragments.iter().filter_map(|fragment| fragment.descriptor.name.as_ref()) {
        let namesakes: Vec<_> = fragments.iter().filter(|it| it.descriptor.name.as_ref() == Some(name)).collect();
        if let [_, second, ..] = namesakes[..] {
            let urls: Vec<_> = namesakes.iter().map(|it| format!("file:{}", it.jar.location())).collect();
            let message = format!(
                "More than one fragment with the name [{name}] was found. This is not legal with relative ordering. \
                 See section 8.2.2 2c of the Servlet specification for details. Consider using absolute ordering. \
                 Duplicate fragments found in [[{}]].",
                urls.join(", ")
            );
            let jars: Vec<_> = namesakes.iter().map(|it| it.jar.location().file_name()).collect();
            let summary = format!("{} each hold a web fragment named {name}", jars.join(" and "));
            let mut problem = Problem::new(ProblemKind::Fatal, summary, Some(second.place()));
            problem.failure = illegal(message, &second.place()).failure;
            return Err(problem.into());
        }
    }
    Ok(())
}
