//! The syntax that all headers share (Core 3.2.4): `path;path;attribute=value;directive:=value,...`.

#[derive(Clone, Default, Debug)]
pub(crate) struct Clause {
    pub(crate) paths: Vec<String>,
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) directives: Vec<(String, String)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub(crate) name: String,
    /// What stands between `:` and `=`, such as `List<Version>`.
    pub(crate) kind: Option<String>,
    pub(crate) value: String,
}

impl Clause {
    pub(crate) fn parse_all(header: &str) -> Result<Vec<Self>, String> {
        split(header, ',')?.into_iter().map(Self::parse).collect()
    }

    fn parse(text: &str) -> Result<Self, String> {
        let mut clause = Self::default();
        for part in split(text, ';')? {
            let Some((key, value)) = part.split_once('=') else {
                if part.contains(':') {
                    return Err(format!("`{part}` lacks an `=`"));
                }
                clause.paths.push(part.to_owned());
                continue;
            };
            let value = value.trim();
            let value = value.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(value).to_owned();
            let (name, kind) = key.split_once(':').map_or((key, None), |(name, kind)| (name, Some(kind)));
            let name = name.trim().to_owned();
            let is_directive = kind == Some("");
            if (if is_directive { clause.directive(&name) } else { clause.attribute(&name) }).is_some() {
                return Err(format!("`{name}` is given twice in `{text}`"));
            } else if is_directive {
                clause.directives.push((name, value));
            } else {
                clause.attributes.push(Attribute { name, kind: kind.map(|it| it.trim().to_owned()), value });
            }
        }
        Ok(clause)
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|it| it.name == name).map(|it| it.value.as_str())
    }

    pub(crate) fn directive(&self, name: &str) -> Option<&str> {
        self.directives.iter().find(|(known, _)| known == name).map(|(_, value)| value.as_str())
    }

    /// A directive whose value is a list, such as `uses`.
    pub(crate) fn listed(&self, directive: &str) -> Vec<String> {
        self.directive(directive).into_iter().flat_map(items).map(str::to_owned).collect()
    }
}

/// The items of a plain list.
pub(crate) fn items(list: &str) -> impl Iterator<Item = &str> {
    list.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// The trimmed parts between the separators that are neither quoted nor escaped.
fn split(text: &str, separator: char) -> Result<Vec<&str>, String> {
    let (mut quoted, mut escaped) = (false, false);
    let separates = |c: char| {
        let was_escaped = std::mem::replace(&mut escaped, false);
        escaped = !was_escaped && c == '\\';
        quoted ^= !was_escaped && c == '"';
        c == separator && !quoted && !was_escaped
    };
    let parts = text.split(separates).map(str::trim).collect();
    if quoted { Err("a quote is not closed".to_owned()) } else { Ok(parts) }
}
