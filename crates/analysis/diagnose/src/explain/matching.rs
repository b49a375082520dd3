//! Whether a predicted failure is the one that was logged.

use loader::{Cause, Exception, Failure, MemberRef, Name};
use logs::{Symptom, Throwable, possible_classes, stable_words, words};

use crate::failure::{Item, parties};

/// Whether `failure` is what was logged. The log may come from another JDK, which words it otherwise.
pub(super) fn is_same(thrown: &Throwable, failure: &Failure) -> bool {
    let predicted = failure.message.as_deref().unwrap_or_default();
    let same_class = thrown.class == failure.exception.as_str();
    if same_class && stable_words(&thrown.message) == stable_words(predicted) {
        return true;
    }
    let Some(symptom) = Symptom::of(thrown) else { return false };
    let its_own = Symptom::of(&Throwable::new(failure.exception.as_str(), predicted));
    match (&symptom, &failure.cause) {
        // Java 8 gives only the name of a superclass whose initialiser has failed.
        _ if same_class && predicted.strip_prefix("Could not initialize class ") == Some(thrown.message.as_str()) => {
            true
        }
        (Symptom::MissingClass(class), Cause::MissingClass { name, .. }) => *class == name.dotted(),
        // Where both name the loaders, the words must agree.
        (Symptom::Cast { .. }, _) if thrown.message.contains(" of loader ") && predicted.contains(" of loader ") => {
            let loaders = |message: &str| message.split_once('(').map(|(_, placed)| stable_words(placed));
            its_own.as_ref() == Some(&symptom) && loaders(&thrown.message) == loaders(predicted)
        }
        (Symptom::Provider { service: logged, .. }, Cause::Provider { service, provider, .. })
            if thrown.message.contains(": Illegal ") =>
        {
            *logged == service.name.dotted() && words(provider).count() != 1
        }
        (Symptom::NoDriver(None), Cause::NoDriver { .. }) => true,
        (Symptom::NoDriver(Some(scheme)), Cause::NoDriver { url, .. }) => url.starts_with(scheme),
        (Symptom::Linkage | Symptom::Unimplemented | Symptom::Lambda, cause) => {
            // Newer JDKs throw IncompatibleClassChangeError over a final class or method.
            let is_final = thrown.message.contains("final") && predicted.contains("final");
            let was_verified = is_final && [thrown.class.as_str(), failure.exception.as_str()].contains(&VERIFY);
            // Java 11 throws it over a class that its nest host does not list.
            let is_disowned = thrown.message.contains("not a nest member") && predicted.contains("not a nest member");
            (same_class || was_verified || is_disowned) && names_the_culprit(thrown, failure, cause)
        }
        _ => its_own == Some(symptom),
    }
}

/// Whether two messages of one kind of exception may be one message in the words of two releases: they name the same
/// classes, or one names some more.
pub(super) fn name_the_same(logged: &str, predicted: &str) -> bool {
    let (logged, predicted) = (possible_classes(logged), possible_classes(predicted));
    let has_all = |some: &[Name], others: &[Name]| others.iter().all(|name| some.contains(name));
    logged.is_empty() == predicted.is_empty() && (has_all(&logged, &predicted) || has_all(&predicted, &logged))
}

const VERIFY: &str = "java.lang.VerifyError";

fn names_the_culprit(thrown: &Throwable, failure: &Failure, cause: &Cause) -> bool {
    let named = possible_classes(&thrown.message);
    let has_word = |member: &MemberRef| words(&thrown.message).any(|it| it.rsplit('.').next() == Some(&member.name));
    let is_named = |class: Name| named.contains(&class);
    let predicted = failure.message.as_deref().unwrap_or_default();
    match cause {
        Cause::MissingMember { member, .. } => has_word(member) && (named.is_empty() || is_named(member.class)),
        Cause::Unimplemented { member, declarer, receiver } => {
            thrown.message.is_empty() || (has_word(member) && (is_named(receiver.name) || is_named(declarer.name)))
        }
        Cause::Unverifiable { class, .. } if failure.exception == Exception::VERIFY => match named.is_empty() {
            // Only the first line was pasted.
            true => !thrown.message.is_empty() && predicted.starts_with(&thrown.message),
            false => is_named(class.name),
        },
        // Java 8 says only "Implementing class" or "Cannot inherit from final class".
        Cause::Incompatible { .. } if named.is_empty() => {
            ["can not implement", "from final class"].iter().any(|words| predicted.contains(words))
        }
        Cause::Constraint { name, .. } => thrown.message.contains("constraint") && is_named(*name),
        _ => {
            let culprit = Item::of(failure).class.is_some_and(is_named);
            culprit || (predicted.is_empty() && parties(cause).1.is_some_and(|user| is_named(user.name)))
        }
    }
}
