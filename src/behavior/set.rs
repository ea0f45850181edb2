//! The behaviours that a team runs before the built-in ones.

use std::fmt;

use super::context::BehaviorContext;
use super::interface::Behavior;
use super::output::BehaviorOutput;
use super::scope::Scope;

#[derive(Clone)]
struct Entry {
    scope: Scope,
    type_name: &'static str,
    behavior: Box<dyn Behavior>,
}

/// Behaviours in priority order, each with its scope. The first that returns an output acts; if
/// none does, the built-in behaviours act. A clone shares no state with the original.
#[derive(Clone, Default)]
pub struct BehaviorSet {
    entries: Vec<Entry>,
}

impl BehaviorSet {
    /// Appends `behavior`, with a lower priority than those already in the set.
    pub fn add<T: Behavior>(&mut self, scope: Scope, behavior: T) -> &mut Self {
        self.entries.push(Entry {
            scope,
            type_name: std::any::type_name::<T>(),
            behavior: Box::new(behavior),
        });
        self
    }

    /// Appends clones of the behaviours of `other`, in their order.
    pub fn extend(&mut self, other: &Self) {
        self.entries.extend_from_slice(&other.entries);
    }

    /// Whether the set has no behaviour.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

impl Behavior for BehaviorSet {
    fn observe(&mut self, context: &mut BehaviorContext) {
        for entry in &mut self.entries {
            entry.behavior.observe(context);
        }
    }

    fn act(&mut self, context: &mut BehaviorContext) -> Option<BehaviorOutput> {
        self.entries.iter_mut().find_map(|entry| {
            entry.scope.matches_context(context).then(|| entry.behavior.act(context))?
        })
    }

    fn adjust_output(&mut self, context: &BehaviorContext, output: &mut BehaviorOutput) {
        // In reverse, so that the adjustment with the highest priority is applied last.
        for entry in self.entries.iter_mut().rev() {
            if entry.scope.matches_context(context) {
                entry.behavior.adjust_output(context, output);
            }
        }
    }
}

/// Lists the type names of the behaviours.
impl fmt::Debug for BehaviorSet {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let names = self.entries.iter().map(|entry| entry.type_name);
        formatter.debug_list().entries(names).finish()
    }
}
