//! Tests the state machine with random sequences of findings, faults, crashes and decisions.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;
use crate::quality::gate::finding::Severity;

const ROLES: [&str; 2] = ["a", "b"];

/// What happens when the simulated gate does its next piece of work.
#[derive(Debug, Clone, Copy)]
enum Event {
    Fine,
    Finds(Severity),
    Fault,
    /// The process crashes and loses the work, and then starts again from the journal.
    Crash,
    /// A person decides, perhaps on content that has since changed.
    Decides {
        approved: bool,
        is_current: bool,
    },
    TimePasses,
}

fn event() -> impl Strategy<Value = Event> {
    let severity = prop::sample::select(vec![
        Severity::P0,
        Severity::P1,
        Severity::P2,
        Severity::P3,
        Severity::P4,
    ]);
    prop_oneof![
        10 => Just(Event::Fine),
        4 => severity.prop_map(Event::Finds),
        1 => Just(Event::Fault),
        4 => Just(Event::Crash),
        2 => any::<(bool, bool)>().prop_map(|(approved, is_current)| Event::Decides { approved, is_current }),
        1 => Just(Event::TimePasses),
    ]
}

fn opening(is_sensitive: bool) -> Step {
    let classification = json!({"class": "GENERATE", "confidence": 1, "by": "rules", "reason": "", "entries": [], "fallbacks": []});
    let opening = json!({
        "step": "opened", "task": "", "content": "0", "files": [], "classification": classification,
        "plan": {"gate": "review"}, "sensitive": Vec::from_iter(is_sensitive.then_some("x")),
        "roles": ROLES, "idle_roles": [], "solver": "model",
    });
    serde_json::from_value(opening).unwrap()
}

/// Drives a gate through the given events, and returns the steps that it recorded.
fn simulate(is_sensitive: bool, events: &[Event]) -> Vec<TimedStep<Step>> {
    let mut clock =
        Clock { now: Timestamp::UNIX_EPOCH, approval_timeout: Some(SignedDuration::from_hours(1)) };
    let mut journal = vec![TimedStep { at: clock.now, step: opening(is_sensitive) }];
    for (at, &event) in events.iter().enumerate() {
        // The steps go through their stored form each time, as they do after a restart.
        let stored = serde_json::to_string(&journal).unwrap();
        let gate = Gate::replay("", serde_json::from_str::<Vec<_>>(&stored).unwrap()).unwrap();
        let fault = matches!(event, Event::Fault).then(|| "fault".to_owned());
        let step = match (event, gate.next(clock)) {
            (Event::TimePasses, _) => {
                clock.now = clock.now.checked_add(SignedDuration::from_mins(40)).unwrap();
                continue;
            }
            (Event::Decides { approved, is_current }, Next::Wait(..)) => {
                let content = if is_current { gate.content() } else { "other" }.into();
                Step::Decided(Decision { approved, by: String::new(), reason: None, content })
            }
            (Event::Crash, _) | (_, Next::Wait(..) | Next::Done) => continue,
            (_, Next::Review(roles)) => {
                let finding = |severity| Finding {
                    severity,
                    problem: at.to_string(),
                    quote: String::new(),
                    missing: String::new(),
                    roles: vec![],
                };
                let findings = if let Event::Finds(severity) = event {
                    vec![finding(severity)]
                } else {
                    vec![]
                };
                let role = roles[at % roles.len()].clone();
                Step::Reviewed(Review {
                    round: gate.round_under_review(),
                    role,
                    findings,
                    fault,
                    ..Review::default()
                })
            }
            (_, Next::Repair) => {
                let content =
                    if fault.is_some() { gate.content().into() } else { (at + 1).to_string() };
                Step::Repaired {
                    on_disk: None,
                    round: gate.rounds.len(),
                    content,
                    sensitive: vec![],
                    fault,
                    fallbacks: vec![],
                }
            }
            (_, Next::Deliver) => Step::Delivered { content: gate.content().into(), branch: None },
            (_, Next::Hold) => Step::Held { fingerprints: vec![], sensitive: vec![] },
            (_, Next::Record(step)) => step,
        };
        journal.push(TimedStep { at: clock.now, step });
    }
    journal
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(400) })]

    #[test]
    fn no_order_of_faults_and_restarts_passes_what_was_not_reviewed(
        is_sensitive: bool,
        events in prop::collection::vec(event(), 0..45),
    ) {
        // The expected verdict is worked out from the steps alone, without the state machine.
        let (mut contents, mut reviews, mut approved) = (vec!["0".to_owned(); MAX_ROUNDS + 1], Vec::new(), None);
        for TimedStep { step, .. } in simulate(is_sensitive, &events) {
            match step {
                Step::Reviewed(review) => {
                    prop_assert!(review.round <= MAX_ROUNDS);
                    prop_assert!(reviews.iter().all(|it: &Review| (it.round, &it.role) != (review.round, &review.role)));
                    reviews.push(review);
                }
                Step::Repaired { on_disk: None, round, content, .. } => contents[round + 1..].fill(content),
                Step::Decided(decision) if decision.content != "other" => approved = Some(decision.approved),
                Step::Closed { verdict: Verdict::Pass, .. } => {
                    let last = reviews.iter().map(|it| it.round).max().unwrap_or(0);
                    let of = |round| reviews.iter().filter(move |it| it.round == round);
                    prop_assert!(last >= MIN_ROUNDS && contents[last] == contents[MAX_ROUNDS]);
                    prop_assert_eq!(of(last).filter(|it| it.fault.is_none()).count(), ROLES.len());
                    for round in (1..=last).filter(|&round| contents[round] == contents[last]) {
                        prop_assert!(of(round).flat_map(|it| &it.findings).map(|it| it.severity.weight()).sum::<u32>() < MAX_TOTAL);
                    }
                    prop_assert!(!is_sensitive || approved == Some(true));
                }
                Step::Closed { verdict, .. } => {
                    prop_assert!(verdict == Verdict::Fail || (verdict == Verdict::Degraded && approved == Some(true)));
                }
                _ => {}
            }
        }
    }
}

#[test]
fn a_gate_with_no_findings_or_faults_passes_in_two_rounds() {
    let gate = Gate::replay("", simulate(false, &[Event::Fine; 9])).unwrap();
    assert_eq!((gate.closed.map(|it| it.0), gate.rounds.len()), (Some(Verdict::Pass), 2));
}
