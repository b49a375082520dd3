pub struct Vm;
#[derive(Clone, Copy)]
pub struct ClassId;
