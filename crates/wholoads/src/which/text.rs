//! An answer of `which` for people.

use std::borrow::Cow;

use diagnose::{CopyReach, Phase};

use super::answer::{Action, Answer, OtherCopy, Step};
use crate::findings::calls;
use crate::output::{Output, Text, style};
use crate::report::JarOrder;

/// One line: the name, and who loads it or what is thrown.
pub(crate) fn print_brief(answer: &Answer, out: &mut Output) {
    out.line(title(answer).then(": ").then(verdict(answer)).then(" ").then(candidates(answer).join(", ")));
}

/// The verdict, each step of the search, and the copies that lose.
pub(crate) fn print_full(answer: &Answer, out: &mut Output) {
    out.line("");
    out.line(title(answer));
    out.wrapped("  ", verdict(answer));
    candidates(answer).iter().for_each(|source| out.line(format!("      {source}")));
    let step_at = |index| step_row(answer, &answer.steps[index], answer.steps.get(index + 1));
    out.table(4, (0..answer.steps.len()).map(step_at).collect());

    let undecided = |copy: &&OtherCopy| candidates(answer).contains(&copy.source);
    let verb = if answer.sources.is_some() { "also in" } else { "hides" };
    let hidden = answer.hidden.iter().filter(|copy| !undecided(copy)).map(|copy| copy_row(verb, copy));
    out.table(2, hidden.chain(answer.out_of_reach.iter().map(|copy| copy_row("out of reach", copy))).collect());

    if let Some(order) = answer.order {
        let mut rivals = answer.hidden.iter().filter(|copy| answer.one_of.contains(&copy.source));
        let harm = if rivals.all(|copy| copy.identical == Some(true)) { " The copies are the same." } else { "" };
        let why = match order {
            JarOrder::Disk => "the winner depends on the order in which this disk lists the jars; another may differ.",
            JarOrder::Unknown => "the winner depends on the order in which the server's disk will list the jars.",
        };
        out.wrapped(Text::from("  ").then(Text::styled(style::NOTE, "note")).then(": "), format!("{why}{harm}"));
    }
    if !answer.suggestions.is_empty() {
        let help = format!("did you mean {}?", answer.suggestions.join(", or "));
        out.wrapped(Text::from("  ").then(Text::styled(style::NOTE, "help")).then(": "), help);
    }
}

/// Each class, and under it each copy with the route by which it is reached.
pub(crate) fn print_copies(copies: &[CopyReach], out: &mut Output) {
    for of_class in copies.chunk_by(|first, second| first.class == second.class) {
        out.line("");
        out.line(Text::styled(style::STRONG, &of_class[0].class));
        for copy in of_class {
            let when = copy
                .phase
                .map(|phase| if phase == Phase::Request { "on request".to_owned() } else { format!("at {phase}") });
            let reach = match when {
                Some(when) if copy.conditional => Text::styled(style::WARNING, format_args!("may be reached {when}")),
                Some(when) => Text::styled(style::WARNING, format_args!("reached {when}")),
                None => Text::styled(style::FAINT, "not seen to be reached"),
            };
            out.line(Text::from(format!("  {}  {}  ", copy.loader, copy.source)).then(reach));
            for (position, call) in copy.route.iter().flat_map(|route| calls(route, false)).enumerate() {
                out.line(format!("    {} {call}", if position == 0 { "from" } else { "  ->" }));
            }
        }
    }
}

fn title(answer: &Answer) -> Text {
    Text::styled(style::STRONG, answer.class.as_deref().unwrap_or(answer.name)).then(" in ").then(answer.asked)
}

fn verdict(answer: &Answer) -> Text {
    let Some(loader) = answer.loader else {
        let thrown = Text::styled(style::ERROR, answer.exception.unwrap_or("not found"));
        let words = answer.message.map(|message| message.split_whitespace().collect::<Vec<_>>().join(" "));
        return thrown.then(words.map(|words| format!(": {words}")).unwrap_or_default());
    };
    let verdict = Text::from(if answer.sources.is_some() { "found by " } else { "loaded by " });
    let verdict = verdict.then(Text::styled(style::GOOD, loader));
    match (answer.order, &answer.source) {
        (Some(JarOrder::Unknown), _) => verdict.then(" from one of these:"),
        (Some(JarOrder::Disk), Some(source)) => verdict.then(format!(" from {source}, on this disk")),
        (_, Some(source)) => verdict.then(format!(" from {source}")),
        (_, None) => verdict,
    }
}

/// What a verdict of "one of these" refers to.
fn candidates<'a>(answer: &'a Answer) -> &'a [Cow<'a, str>] {
    if answer.order == Some(JarOrder::Unknown) && answer.loader.is_some() { &answer.one_of } else { &[] }
}

fn step_row(answer: &Answer, step: &Step, next: Option<&Step>) -> [Text; 3] {
    let action = match step.action {
        Action::Search if step.target == step.loader => "searches its own".to_owned(),
        Action::Search => format!("searches {}", step.target),
        Action::Ask => format!("asks {}", step.target),
        Action::Probe => format!("probes {}", step.target),
    };
    let result = match &step.found {
        // A delegation has its result in the steps below it.
        _ if next.is_some_and(|next| next.depth > step.depth) => Text::new(),
        Some(_) if answer.order == Some(JarOrder::Unknown) => Text::styled(style::GOOD, "found more than once"),
        Some(_) => Text::styled(style::GOOD, "found"),
        None => Text::from("not there"),
    };
    let action = Text::new().padded(2 * step.depth).then(format!("{} {action}", step.loader));
    [action, result, Text::styled(style::FAINT, step.reason)]
}

fn copy_row(verb: &str, copy: &OtherCopy) -> [Text; 3] {
    let comparison = match copy.identical {
        Some(true) => " (the same bytes)",
        Some(false) => " (different bytes)",
        None => "",
    };
    [verb.into(), copy.loader.into(), Text::from(&copy.source).then(comparison)]
}
