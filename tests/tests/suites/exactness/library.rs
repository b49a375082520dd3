//! A family of classes as it was compiled, and what later versions make of each.

use super::case::{
    ABSTRACT, Class, FINAL, INTERFACE, Member, OBJECT, PRIVATE, PROTECTED, PUBLIC, STATIC, Signature, Step, VISIBILITY,
};
use super::dice::Dice;

/// The class that descriptors name, on which loaders may disagree.
pub(crate) const VALUE: &str = "p/Value";
const DEFAULTS_MAJOR: u16 = 52;

pub(crate) struct Library {
    /// Supertypes come first.
    pub(crate) classes: Vec<Class>,
    pub(crate) signatures: Vec<Signature>,
    pub(crate) major: u16,
    /// With few faults of its own, code gets far enough to break loader constraints.
    pub(crate) is_tame: bool,
    newest_major: u16,
}

pub(crate) fn factory() -> Signature {
    Signature::new("make", "()Ljava/lang/Object;")
}

pub(crate) fn initialiser(code: Vec<Step>) -> Member {
    Member { access: STATIC, signature: Signature::new("<clinit>", "()V"), code }
}

pub(crate) fn plain_class(name: &str, major: u16) -> Class {
    Class { path: name.into(), name: name.into(), major, access: PUBLIC, superclass: OBJECT.into(), ..Class::default() }
}

fn constructor(access: u16) -> Member {
    Member { access, signature: Signature::new("<init>", "()V"), code: Vec::new() }
}

impl Library {
    pub(crate) fn new(dice: &mut Dice, newest_major: u16) -> Self {
        let major = dice.one_of(&[49, 52, 52, 55, 61, 61, newest_major, newest_major]).min(newest_major);
        // HotSpot orders the methods of a class by addresses in its memory. With one method that names `Value`, that
        // order never decides which constraint fails.
        let method = dice.one_of(&["()V", "(Lp/Value;)V", "(Lp/Value;)V", "()Lp/Value;", "([Lp/Value;)V"]);
        let field = dice.one_of(&["I", "Lp/Value;", "Lp/Value;", "[Lp/Value;"]);
        let mut signatures = vec![Signature::new("m", method), Signature::new("f", field)];
        let of_object = [("clone", "()Ljava/lang/Object;"), ("toString", "()Ljava/lang/String;")];
        if dice.percent(15) {
            let (name, descriptor) = dice.one_of(&of_object);
            signatures.push(Signature::new(name, descriptor));
        }
        let mut library = Self { classes: Vec::new(), signatures, major, is_tame: dice.percent(40), newest_major };
        let (count, interfaces, elsewhere) = (3 + dice.below(5), dice.one_of(&[0, 30, 60]), dice.one_of(&[0, 30, 50]));
        for (position, letter) in ('A'..).take(count).enumerate() {
            let name = format!("{}/{letter}", if dice.percent(elsewhere) { "q" } else { "p" });
            let is_interface = position + 1 < count && dice.percent(interfaces);
            let class = library.class(dice, &name, is_interface);
            library.classes.push(class);
        }
        library.relate(dice);
        library
    }

    fn class(&self, dice: &mut Dice, name: &str, is_interface: bool) -> Class {
        let mut class = plain_class(name, self.major);
        class.access = if self.is_tame || dice.percent(93) { PUBLIC } else { 0 };
        let earlier = |interfaces| self.classes.iter().filter(move |class| class.is_interface() == interfaces);
        class.interfaces = earlier(true).filter(|_| dice.percent(50)).map(|class| class.name.clone()).collect();
        if dice.percent(50) {
            class.interfaces.reverse();
        }
        if is_interface {
            class.access |= INTERFACE | ABSTRACT;
        } else {
            class.access |= if dice.percent(12) { ABSTRACT } else { 0 };
            let superclass = if dice.percent(60) { earlier(false).next_back() } else { dice.pick(earlier(false)) };
            if let Some(superclass) = superclass.filter(|_| dice.percent(85)) {
                class.superclass = superclass.name.clone();
            }
            class.members.push(constructor(PUBLIC));
        }
        for signature in &self.signatures {
            if dice.percent(if is_interface && signature.is_method() { 65 } else { 45 }) {
                let mut member = member(dice, signature);
                if self.is_tame {
                    member.access = member.access & !(VISIBILITY | FINAL | STATIC) | PUBLIC;
                }
                class.members.push(member);
            }
        }
        if dice.percent(50) {
            let code = match dice.below(20) {
                0 => vec![Step::Throw],
                1 => vec![Step::ClassConstant(VALUE.into())],
                2 => Vec::from_iter(dice.pick(earlier(false)).map(|other| Step::New(other.name.clone()))),
                _ => Vec::new(),
            };
            class.members.push(initialiser(code));
        }
        class
    }

    /// Adds what needs the whole family: factories, a nest and a sealed class.
    fn relate(&mut self, dice: &mut Dice) {
        let names: Vec<_> = self.classes.iter().map(|class| class.name.clone()).collect();
        for (position, name) in names.iter().enumerate() {
            let made = self.instance_of(dice, name);
            let code = vec![if dice.percent(5) { Step::NewArray(made) } else { Step::New(made) }];
            self.classes[position].members.push(Member { access: PUBLIC | STATIC, signature: factory(), code });
        }
        if dice.percent(30) {
            let host = dice.below(names.len());
            for member in (0..names.len()).filter(|&member| member != host && dice.percent(70)) {
                self.classes[member].nest_host = Some(names[host].clone());
                self.classes[host].nest_members.push(names[member].clone());
            }
        }
        if dice.percent(15) {
            let sealed = dice.below(names.len());
            let subtypes = self.classes.iter().filter(|class| class.supertypes().any(|name| *name == names[sealed]));
            self.classes[sealed].permitted = subtypes.map(|class| class.name.clone()).collect();
        }
    }

    pub(crate) fn named(&self, name: &str) -> Option<&Class> {
        self.classes.iter().find(|class| class.name == name)
    }

    pub(crate) fn is_subtype(&self, sub: &str, sup: &str) -> bool {
        sub == sup || self.named(sub).is_some_and(|class| class.supertypes().any(|name| self.is_subtype(name, sup)))
    }

    /// A class whose instances are of this type, if there is one.
    pub(crate) fn instance_of(&self, dice: &mut Dice, name: &str) -> String {
        let fits = |class: &&Class| class.access & ABSTRACT == 0 && self.is_subtype(&class.name, name);
        dice.pick(self.classes.iter().filter(fits)).map_or(name, |class| &class.name).to_owned()
    }

    /// A declaration that the class has or inherits.
    pub(crate) fn declaration(&self, class: &str, signature: &Signature) -> Option<&Member> {
        let class = self.named(class)?;
        let own = class.members.iter().find(|member| member.signature == *signature);
        own.or_else(|| class.supertypes().find_map(|name| self.declaration(name, signature)))
    }

    /// Makes one change of the kind that a new version brings.
    pub(crate) fn change(&self, dice: &mut Dice, class: &mut Class) {
        let other = self.classes[dice.below(self.classes.len())].name.clone();
        let signature = dice.one_of(&self.signatures);
        match dice.below(32) {
            0..=1 => class.access ^= PUBLIC,
            2 => class.access = class.access & !ABSTRACT | FINAL,
            3 => class.access = class.access & !FINAL ^ ABSTRACT,
            4..=5 => {
                class.access = class.access & PUBLIC ^ class.access & INTERFACE ^ INTERFACE;
                class.members.retain(|member| member.signature.name != "<init>");
                class.members.push(constructor(PUBLIC));
            }
            6 => class.superclass = OBJECT.into(),
            7..=8 => class.superclass = other,
            9 => _ = class.interfaces.pop(),
            10..=11 if !class.interfaces.contains(&other) => class.interfaces.push(other),
            12..=13 => {
                class.members.retain(|member| member.signature.name != "<init>");
                class.members.extend(dice.percent(75).then(|| constructor(dice.one_of(&[0, PROTECTED, PRIVATE]))));
            }
            14 => (class.nest_host, class.nest_members) = (dice.percent(70).then_some(other), Vec::new()),
            15 => _ = class.nest_members.pop(),
            16 => class.permitted = vec![other],
            17 if dice.percent(30) => class.name = other,
            17 => class.major = dice.one_of(&[self.newest_major, self.newest_major + 1]),
            18..=21 => class.members.retain(|member| member.signature != signature),
            _ => {
                class.members.retain(|member| member.signature != signature);
                class.members.push(member(dice, &signature));
            }
        }
    }
}

fn member(dice: &mut Dice, signature: &Signature) -> Member {
    let visibility = dice.one_of(&[PUBLIC, PUBLIC, PUBLIC, PUBLIC, PUBLIC, PROTECTED, 0, PRIVATE]);
    let kinds: &[u16] = match signature.is_method() {
        true => &[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, ABSTRACT, ABSTRACT, ABSTRACT, ABSTRACT, STATIC, STATIC, FINAL],
        false => &[0, 0, 0, STATIC, STATIC, FINAL, STATIC | FINAL],
    };
    let code = Vec::from_iter((signature.is_method() && dice.percent(25)).then(|| Step::ClassConstant(VALUE.into())));
    // Of two final methods that are overridden, HotSpot names the one at the lower address.
    let allowed = if signature.is_method() && signature.name != "m" { !FINAL } else { u16::MAX };
    Member { access: visibility | dice.one_of(kinds) & allowed, signature: signature.clone(), code }
}

/// Takes back the modifiers that the class file format forbids (JVMS 4.1, 4.5, 4.6): mutants cover those.
pub(crate) fn make_well_formed(class: &mut Class) {
    let (is_interface, has_defaults) = (class.is_interface(), class.major >= DEFAULTS_MAJOR);
    if is_interface {
        (class.access, class.superclass) = (class.access & !FINAL | ABSTRACT, OBJECT.into());
        class.members.retain(|member| member.signature.name != "<init>");
    }
    if class.access & FINAL != 0 {
        class.permitted.clear();
    }
    for member in class.members.iter_mut().filter(|member| member.signature.name != "<clinit>") {
        let is_private = member.access & VISIBILITY == PRIVATE;
        if is_private {
            member.access &= !ABSTRACT;
        }
        member.access = match (is_interface, member.signature.is_method()) {
            (false, _) => member.access,
            (true, false) => PUBLIC | STATIC | FINAL,
            (true, true) if !has_defaults => PUBLIC | ABSTRACT,
            (true, true) => member.access & (STATIC | ABSTRACT) | if is_private { PRIVATE } else { PUBLIC },
        };
    }
}
