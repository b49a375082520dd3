//! Small pieces of English.

/// `1 class`, `2 classes`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    match count {
        1 => format!("1 {noun}"),
        _ if noun.ends_with('s') => format!("{count} {noun}es"),
        _ => format!("{count} {noun}s"),
    }
}

/// `a`, `a and b`, `a, b and c`, `a, b, c and 4 more`.
pub(crate) fn listed<T: Into<String>>(items: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 4;
    let mut items: Vec<String> = items.into_iter().map(Into::into).collect();
    if items.len() > MOST {
        let more = format!("{} more", items.len() - (MOST - 1));
        items.splice(MOST - 1.., [more]);
    }
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// A package or class in internal form, as Java source writes it.
pub(crate) fn dotted(name: &str) -> String {
    name.replace('/', ".")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_lists_are_cut() {
        assert_eq!(listed(["a"]), "a");
        assert_eq!(listed(["a", "b", "c"]), "a, b and c");
        assert_eq!(listed(["a", "b", "c", "d", "e"]), "a, b, c and 2 more");
    }
}
