//! Where a value came from: a graph of the places it passed, with a summary in each node.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::{Guard, Heap, Test};
use crate::Span;
use crate::model::{Instance, ModuleInstance};
use crate::syntax::Attribute;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Marks: u8 {
        /// Unknown to Terraform in every plan.
        const UNKNOWN = 1;
        /// Known in every plan, and different each time.
        const VARYING = 1 << 1;
        /// Unknown to Terraform whenever a computed attribute behind it is.
        const PENDING = 1 << 2;
        /// Changes when the content of a computed attribute behind it does.
        const COMPUTED = 1 << 3;
        /// Taken from a managed resource.
        const MANAGED = 1 << 4;
        const SENSITIVE = 1 << 5;
        /// Rests on a root variable's default, which is only a guess at the real value.
        const DEFAULT = 1 << 6;
        /// Given to a module or a root from outside.
        const INPUT = 1 << 7;

        const VOLATILE = Self::UNKNOWN.bits() | Self::VARYING.bits();
        /// What a decision inherits from the values that it looked at.
        const DECIDING = Self::UNKNOWN.bits() | Self::PENDING.bits() | Self::DEFAULT.bits();
    }
}

#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub span: Span,
    /// For an argument, the module that receives it.
    pub module: &'a ModuleInstance<'a>,
    pub kind: StepKind<'a>,
}

#[derive(Clone, Copy)]
pub enum StepKind<'a> {
    /// A call of a function whose result differs on every run.
    Volatile(&'static str),
    /// A call of any other function that makes a new value.
    Function(&'a str),
    /// A field of an object or an element of a tuple, where it is written.
    Member,
    Local(&'a str),
    Argument(&'a Attribute),
    /// A root variable's value from a file or the command line.
    Given(&'a Attribute),
    Default(&'a str),
    Output(&'a str),
    /// An argument of a resource or provider.
    Setting(&'a Attribute),
    Block,
    Read(Read<'a>),
    /// Chosen over another value. See [`crate::model::Discard`].
    Preferred,
    /// The whole text of a file.
    File,
}

#[derive(Clone, Copy)]
pub struct Read<'a> {
    pub instance: &'a Instance<'a>,
    /// Empty when the whole object is taken.
    pub attribute: &'a str,
    pub is_computed: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Flow<'a>(Option<&'a Node<'a>>);

struct Node<'a> {
    marks: Marks,
    link: Link<'a>,
}

enum Link<'a> {
    /// The same value, passing a place.
    Step(Step<'a>, Flow<'a>),
    /// A member, taken out of a container that made its own journey.
    Within {
        member: Flow<'a>,
        container: Flow<'a>,
    },
    /// A new value, made from others.
    Derived(&'a [Flow<'a>]),
    Guarded(Guard<'a>, Flow<'a>),
    /// Only the node's own marks get through.
    Masked(Flow<'a>),
}

/// How a value got from its source to where it was found.
pub struct Path<'a> {
    /// The source comes first.
    pub steps: Vec<Step<'a>>,
    pub conditions: Vec<Test<'a>>,
}

/// Longer trails are cut, since no report shows them.
const MAX_TRAIL: usize = 200;

impl<'a> Heap<'a> {
    fn node(self, marks: Marks, link: Link<'a>) -> Flow<'a> {
        Flow(Some(self.alloc(Node { marks, link })))
    }

    pub(crate) fn step(self, from: Flow<'a>, step: Step<'a>, marks: Marks) -> Flow<'a> {
        self.node(from.marks() | marks, Link::Step(step, from))
    }

    pub fn within(self, member: Flow<'a>, container: Flow<'a>) -> Flow<'a> {
        match container.0 {
            None => member,
            Some(outer) => self.node(member.marks() | outer.marks, Link::Within { member, container }),
        }
    }

    pub fn derived(self, sources: impl IntoIterator<Item = Flow<'a>>) -> Flow<'a> {
        let sources = self.collect(sources.into_iter().filter(|flow| flow.0.is_some()));
        if sources.is_empty() {
            return Flow::default();
        }
        self.node(sources.iter().fold(Marks::empty(), |marks, flow| marks | flow.marks()), Link::Derived(sources))
    }

    pub(crate) fn guarded(self, flow: Flow<'a>, guard: Guard<'a>) -> Flow<'a> {
        if guard.is_empty() || flow.0.is_none() { flow } else { self.node(flow.marks(), Link::Guarded(guard, flow)) }
    }

    pub(crate) fn keep_only(self, flow: Flow<'a>, kept: Marks) -> Flow<'a> {
        let marks = flow.marks() & kept;
        if marks.is_empty() { Flow::default() } else { self.node(marks, Link::Masked(flow)) }
    }

    pub(crate) fn mark(self, flow: Flow<'a>, marks: Marks) -> Flow<'a> {
        self.node(flow.marks() | marks, Link::Within { member: flow, container: Flow::default() })
    }
}

impl<'a> Flow<'a> {
    pub fn marks(self) -> Marks {
        self.0.map_or(Marks::empty(), |node| node.marks)
    }

    /// Identifies this node among all of its root.
    pub fn id(self) -> usize {
        self.0.map_or(0, |node| std::ptr::from_ref(node).addr())
    }

    fn link(self) -> Option<&'a Link<'a>> {
        self.0.map(|node| &node.link)
    }

    /// The places that this very value passed, latest first. It ends where the value was made.
    pub fn own_steps(self) -> impl Iterator<Item = &'a Step<'a>> {
        let mut flow = self;
        std::iter::from_fn(move || {
            loop {
                match flow.link()? {
                    Link::Step(step, from) => {
                        flow = *from;
                        return Some(step);
                    }
                    Link::Within { member: from, .. } | Link::Guarded(_, from) => flow = *from,
                    Link::Derived(_) | Link::Masked(_) => return None,
                }
            }
        })
    }

    /// The resource attributes that this value is an unchanged copy of, nearest first.
    pub fn reads(self) -> impl Iterator<Item = Read<'a>> {
        self.own_steps().filter_map(|step| if let StepKind::Read(read) = step.kind { Some(read) } else { None })
    }

    /// The main way that the value came, earliest first. Of several operands it follows one that is an input.
    pub fn trail(self) -> Vec<Step<'a>> {
        let mut steps = Vec::new();
        self.push_trail(&mut steps, true);
        steps.reverse();
        steps
    }

    fn push_trail(mut self, steps: &mut Vec<Step<'a>>, enters_operands: bool) {
        while let Some(link) = self.link().filter(|_| steps.len() < MAX_TRAIL) {
            self = match link {
                Link::Step(step, from) => {
                    steps.push(*step);
                    *from
                }
                Link::Within { member, container } => {
                    container.push_trail(steps, enters_operands && member.0.is_none());
                    *member
                }
                Link::Derived(sources) if enters_operands => {
                    *sources.iter().find(|flow| flow.marks().contains(Marks::INPUT)).unwrap_or(&sources[0])
                }
                Link::Guarded(_, from) => *from,
                Link::Derived(_) | Link::Masked(_) => return,
            };
        }
    }

    /// The last input step that this value passed and `accepts` allows, and the node that stands for this value
    /// alone among all that passed there: the step's own, or that of the member taken out afterwards.
    pub fn entry(self, accepts: &impl Fn(&Step<'a>) -> bool) -> Option<(&'a Step<'a>, Flow<'a>)> {
        if !self.marks().contains(Marks::INPUT) {
            return None;
        }
        match self.link()? {
            Link::Step(step, _) if matches!(step.kind, StepKind::Argument(_) | StepKind::Given(_)) && accepts(step) => {
                Some((step, self))
            }
            Link::Step(Step { kind: StepKind::Read(_) | StepKind::Output(_), .. }, _) => None,
            Link::Step(_, from) | Link::Guarded(_, from) => from.entry(accepts),
            Link::Within { member, container } => match container.entry(accepts) {
                Some((step, whole)) => Some((step, if member.0.is_some() { *member } else { whole })),
                None => member.entry(accepts),
            },
            Link::Derived(sources) => sources.iter().find(|flow| flow.marks().contains(Marks::INPUT))?.entry(accepts),
            Link::Masked(_) => None,
        }
    }

    fn each_source(self, mut visit: impl FnMut(Flow<'a>)) {
        match self.link() {
            Some(Link::Step(_, from) | Link::Guarded(_, from) | Link::Masked(from)) => visit(*from),
            Some(Link::Within { member, container }) => [*member, *container].into_iter().for_each(visit),
            Some(Link::Derived(sources)) => sources.iter().copied().for_each(visit),
            None => {}
        }
    }

    /// Adds the [`Flow::id`] of everything whose content goes into this value. A mere test of it does not count.
    pub fn collect_ingredients(self, seen: &mut FxHashSet<usize>) {
        let mut pending = vec![self];
        while let Some(flow) = pending.pop() {
            let is_test = matches!(flow.link(), Some(Link::Masked(_))) && !flow.marks().contains(Marks::INPUT);
            if !is_test && seen.insert(flow.id()) {
                flow.each_source(|source| pending.push(source));
            }
        }
    }

    /// The computed attributes that carry `mark` into this value.
    pub fn computed_reads(self, mark: Marks) -> Vec<Read<'a>> {
        let (mut reads, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![self]);
        while let Some(flow) = pending.pop() {
            if flow.marks().intersects(mark) && seen.insert(flow.id()) {
                if let Some(Link::Step(Step { kind: StepKind::Read(read), .. }, _)) = flow.link() {
                    reads.extend(read.is_computed.then_some(*read));
                }
                flow.each_source(|source| pending.push(source));
            }
        }
        reads
    }

    /// A path from each step that `is_source` picks, through nodes with one of `marks`. Paths without conditions win.
    pub fn paths(self, marks: Marks, is_source: impl Fn(&Step<'a>) -> bool) -> Vec<Path<'a>> {
        let mut visited: Vec<(Flow<'a>, Option<usize>)> = Vec::new();
        let (mut seen, mut paths) = (FxHashSet::default(), Vec::new());
        let mut pending = VecDeque::from([(self, None)]);
        while let Some((flow, parent)) = pending.pop_front() {
            if !flow.marks().intersects(marks) || !seen.insert(flow.id()) {
                continue;
            }
            let index = visited.len();
            visited.push((flow, parent));
            match flow.link() {
                Some(Link::Step(step, _)) if is_source(step) => paths.push(path_from(&visited, index)),
                Some(Link::Guarded(_, from)) => pending.push_back((*from, Some(index))),
                _ => flow.each_source(|source| pending.push_front((source, Some(index)))),
            }
        }
        paths
    }
}

fn path_from<'a>(visited: &[(Flow<'a>, Option<usize>)], source: usize) -> Path<'a> {
    let mut path = Path { steps: Vec::new(), conditions: Vec::new() };
    let mut previous = Flow::default();
    for index in std::iter::successors(Some(source), |&index| visited[index].1) {
        let flow = visited[index].0;
        match flow.link() {
            Some(Link::Step(step, _)) => path.steps.push(*step),
            Some(Link::Guarded(guard, _)) => path.conditions.extend(*guard),
            Some(Link::Within { member, container }) if member.id() == previous.id() => {
                let mut steps = Vec::new();
                container.push_trail(&mut steps, false);
                path.steps.extend(steps.into_iter().rev());
            }
            _ => {}
        }
        previous = flow;
    }
    path
}
