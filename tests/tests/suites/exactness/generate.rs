//! Makes a case: code that was compiled against a library, and loaders that hold versions of it.

use super::case::{
    ABSTRACT, Case, Class, Delegation, Loader, Member, OBJECT, Opcode, PUBLIC, Reference, STATIC, Signature, Step,
};
use super::dice::Dice;
use super::library::{Library, VALUE, factory, initialiser, make_well_formed, plain_class};

const STATICS_IN_INTERFACES_MAJOR: u16 = 52;

pub(crate) fn case(mut dice: Dice, newest_major: u16) -> Case {
    let library = Library::new(&mut dice, newest_major);
    let mut generator = Generator { dice, library };
    let starters: Vec<_> = (0..4 + generator.dice.below(8)).map(|number| generator.starter(number)).collect();
    let mut loaders = generator.loaders();
    let Generator { dice, library } = &mut generator;
    let mut uses = Vec::new();
    for starter in starters {
        let last = loaders.len() - 1;
        let loader = if dice.percent(50) { last } else { dice.below(loaders.len()) };
        uses.push((loader, starter.name.clone()));
        loaders[loader].jars[0].push(starter);
        if dice.percent(if library.is_tame { 50 } else { 25 }) {
            let class = if dice.percent(70) { VALUE } else { &library.classes[dice.below(library.classes.len())].name };
            uses.push((dice.below(loaders.len()), class.to_owned()));
        }
    }
    Case { loaders, uses }
}

struct Generator {
    dice: Dice,
    library: Library,
}

impl Generator {
    fn loaders(&mut self) -> Vec<Loader> {
        use Delegation::{ChildFirstWebapp, DelegatingWebapp, ParentFirst};
        let Self { dice, library } = self;
        let (count, change) = (dice.one_of(&[1, 2, 2, 2, 3, 3, 4]), dice.one_of(&[0, 10, 25, 40]));
        let (count, change) = if library.is_tame { (count.max(2), change / 4) } else { (count, change) };
        let mut value = plain_class(VALUE, library.major);
        value.access |= if dice.percent(20) { ABSTRACT } else { 0 };
        let mut loaders = Vec::new();
        for number in 0..count {
            let parent = (number > 0).then(|| if dice.percent(60) { number - 1 } else { dice.below(number) });
            let delegation = dice.one_of(&[ParentFirst, DelegatingWebapp, ChildFirstWebapp, ChildFirstWebapp]);
            let share = match number {
                0 if library.is_tame => 100,
                0 => dice.one_of(&[100, 100, 90, 60]),
                _ => dice.one_of(&[20, 50, 90]),
            };
            let mut jars = Vec::new();
            for share in [share, 20].into_iter().take(1 + usize::from(dice.percent(25))) {
                let mut jar: Vec<_> = library.classes.iter().filter(|_| dice.percent(share)).cloned().collect();
                for class in &mut jar {
                    while dice.percent(change) {
                        library.change(dice, class);
                    }
                    make_well_formed(class);
                }
                jar.extend(dice.percent(85).then(|| value.clone()));
                jars.push(jar);
            }
            loaders.push(Loader { parent, delegation, jars });
        }
        loaders
    }

    /// A class whose initialiser makes one use: by itself, or in a method that is added to a class of the library.
    fn starter(&mut self, number: usize) -> Class {
        let host = self.any_class();
        let package = host.name.split_once('/').map_or("", |parts| parts.0);
        let mut starter = plain_class(&format!("{package}/Use{number}"), self.library.major);
        let code = if self.dice.percent(45) && self.can_have_statics(&host) {
            let signature = Signature::new("use", "()V");
            // One such method to a class: HotSpot verifies methods in the order of addresses in its memory.
            if !host.members.iter().any(|member| member.signature == signature) {
                let method = Member { access: PUBLIC | STATIC, signature: signature.clone(), code: self.code(&host) };
                let classes = self.library.classes.iter_mut();
                classes.filter(|class| class.name == host.name).for_each(|class| class.members.push(method.clone()));
            }
            vec![Step::Member(Opcode::InvokeStatic, reference(&host, signature))]
        } else {
            self.code(&starter)
        };
        starter.members.push(initialiser(code));
        starter
    }

    fn any_class(&mut self) -> Class {
        self.dice.one_of(&self.library.classes)
    }

    fn can_have_statics(&self, class: &Class) -> bool {
        !class.is_interface() || self.library.major >= STATICS_IN_INTERFACES_MAJOR
    }

    fn code(&mut self, user: &Class) -> Vec<Step> {
        let target = self.any_class();
        let name = if self.dice.percent(15) { format!("[L{};", target.name) } else { target.name.clone() };
        match self.dice.below(20) {
            0 => vec![Step::New(target.name)],
            1 => vec![if self.dice.percent(50) { Step::ClassConstant(name) } else { Step::NewArray(name) }],
            2 => vec![self.instance(&target), Step::Cast(name)],
            3 => vec![self.instance(&target), Step::InstanceOf(name)],
            4..=7 => self.member_use(user, self.library.signatures[1].clone()),
            8..=10 => self.member_use(user, self.library.signatures[self.library.signatures.len() - 1].clone()),
            _ => self.member_use(user, self.library.signatures[0].clone()),
        }
    }

    /// Pushes an object: a new one, or one that another loader's code may have made.
    fn instance(&mut self, of: &Class) -> Step {
        if self.dice.percent(25) && self.can_have_statics(of) {
            let maker = if self.dice.percent(50) { of.clone() } else { self.any_class() };
            let maker = if self.can_have_statics(&maker) { &maker } else { of };
            return Step::Member(Opcode::InvokeStatic, reference(maker, factory()));
        }
        Step::New(self.library.instance_of(&mut self.dice, &of.name))
    }

    fn member_use(&mut self, user: &Class, signature: Signature) -> Vec<Step> {
        let Self { dice, library } = self;
        let inherited = |class: &&Class| library.is_subtype(&user.name, &class.name);
        let own = dice.percent(60).then(|| dice.pick(library.classes.iter().filter(inherited))).flatten();
        let having = library.classes.iter().filter(|class| library.declaration(&class.name, &signature).is_some());
        let owner = own.or_else(|| dice.pick(having)).unwrap_or(&library.classes[0]).clone();
        let is_static = library.declaration(&owner.name, &signature).is_some_and(|member| member.access & STATIC != 0);
        let is_super_call = own.is_some() && dice.percent(50);
        let puts = dice.percent(40);
        let opcode = match (signature.is_method(), is_static) {
            (false, true) if puts => Opcode::PutStatic,
            (false, true) => Opcode::GetStatic,
            (false, false) if puts => Opcode::PutField,
            (false, false) => Opcode::GetField,
            (true, true) if self.can_have_statics(&owner) => Opcode::InvokeStatic,
            (true, _) if is_super_call && self.can_have_statics(&owner) => Opcode::InvokeSpecial,
            (true, _) if owner.is_interface() => Opcode::InvokeInterface,
            (true, _) => Opcode::InvokeVirtual,
        };
        let mut code = match opcode {
            Opcode::GetStatic | Opcode::PutStatic | Opcode::InvokeStatic => Vec::new(),
            // The cast stands for `this`, on which compilers make such calls.
            Opcode::InvokeSpecial => {
                let cast = user.is_interface().then(|| Step::Cast(user.name.clone()));
                [Step::New(self.library.instance_of(&mut self.dice, &user.name))].into_iter().chain(cast).collect()
            }
            _ => vec![self.instance(&owner)],
        };
        if matches!(code[..], [Step::Member(..)]) && (opcode != Opcode::InvokeInterface || self.dice.percent(50)) {
            code.push(Step::Cast(owner.name.clone()));
        }
        let is_put = matches!(opcode, Opcode::PutField | Opcode::PutStatic);
        let operand = if is_put { Some(signature.descriptor.as_str()) } else { signature.parameter() };
        code.extend(operand.map(|descriptor| Step::Zero(descriptor.into())));
        let mut reference = reference(&owner, signature);
        if reference.signature.name == "toString" && opcode == Opcode::InvokeVirtual && self.dice.percent(50) {
            reference.owner = OBJECT.into();
        }
        code.push(Step::Member(opcode, reference));
        code
    }
}

fn reference(owner: &Class, signature: Signature) -> Reference {
    Reference { owner: owner.name.clone(), on_interface: owner.is_interface(), signature }
}
