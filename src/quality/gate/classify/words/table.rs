//! Defines the rules that classify a clause of a task, which have the form "one of these verbs,
//! with such an object, means this class".

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::list::Words;
use crate::quality::gate::classify::Class;

/// The rules that give a clause of a task its class by its verb and object, for one language. The
/// first rule that matches wins.
#[derive(Deserialize)]
#[serde(try_from = "RawTable")]
pub struct Table(pub Vec<Rule>);

pub struct Rule {
    pub verbs: Arc<Words>,
    pub object: Object,
    pub class: Class,
}

/// What a rule for classifying a task requires of the object of a clause's verb.
pub enum Object {
    Any,
    /// The object of the verb in a task's clause must end in one of these nouns. In English and
    /// Chinese the last noun says what a thing is, so a "cache layer" is not a cache.
    Is(Arc<Words>),
    /// One of these words must stand somewhere in the task's clause, outside its verb.
    Mentions(Arc<Words>),
}

/// One language's rules for classifying a task by verb and object, as they are written in
/// `words.yaml`, where each rule refers to its word lists by name.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawTable {
    verbs: BTreeMap<String, Words>,
    objects: BTreeMap<String, Words>,
    rules: Vec<RawRule>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawRule {
    verb: String,
    is: Option<String>,
    mentions: Option<String>,
    class: Class,
}

impl Object {
    pub fn fits(&self, object: &str, rest: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Is(nouns) => nouns.end(object),
            Self::Mentions(words) => words.are_in(rest),
        }
    }
}

impl TryFrom<RawTable> for Table {
    type Error = String;

    fn try_from(RawTable { verbs, objects, rules }: RawTable) -> Result<Self, String> {
        let [verbs, objects]: [BTreeMap<_, _>; 2] = [verbs, objects]
            .map(|lists| lists.into_iter().map(|(name, list)| (name, Arc::new(list))).collect());
        let named = |lists: &BTreeMap<String, Arc<Words>>, name: &str| {
            lists.get(name).cloned().ok_or_else(|| format!("there is no list `{name}`"))
        };
        let resolve = |RawRule { verb, is, mentions, class }| {
            let object = match (is, mentions) {
                (None, None) => Object::Any,
                (Some(name), None) => Object::Is(named(&objects, &name)?),
                (None, Some(name)) => Object::Mentions(named(&objects, &name)?),
                _ => return Err(format!("a rule for `{verb}` has both `is` and `mentions`")),
            };
            Ok(Rule { verbs: named(&verbs, &verb)?, object, class })
        };
        rules.into_iter().map(resolve).collect::<Result<_, _>>().map(Self)
    }
}
