//! English verbs, and what each means with which object.

use super::objects::{
    ACCESS, ANSWER, ARTEFACT, BACKUP, BEHAVIOUR, CACHING, CHAT, CHECK, CREDENTIAL, DELIVERED,
    DERIVED, FAULTS, FORMATTER, HEALTH, IN_CODE, IS_WELL, JUNK, LOCAL, MEMBERSHIP, MIGRATION,
    NEW_WRITING, OUTCOME, OUTSIDE, PROJECT, PROVISIONED, SETTING_OUTSIDE, UPSTREAM, WRITING,
};
use crate::gate::classify::Class::{Action, Generate, Maintenance, Query};
use crate::gate::classify::rules::table::Object::{Any, Is, Mentions};
use crate::gate::classify::rules::table::{Rule, Words};

static AUTHOR: Words = Words::opening(
    "(?:re-?)?(?:write|draft|design|implement|factor|word|phrase|work|structure|organi[sz]e|format|\
     name|generate|create|build|make|do|draw|model|architect)|fix|patch|add|edit|modify|change|\
     update|upgrade|bump|set|translate|locali[sz]e|document|summari[sz]e|review|proofread|critique|\
     polish|improve|optimi[sz]e|simplify|speed|convert|port|migrate|extract|split|replace|extend|\
     develop|compose|prepare|produce|plan|outline|sketch|scaffold|code|script|automate|configure|\
     integrate|wire|hook|debug|resolve|address|handle|correct|repair|solve|tweak|adjust|tune|revise|\
     shorten|expand|condense|annotate|comment|come up|put|turn|brainstorm|propose|devise|define|\
     introduce|insert|append|inline|wrap|move|harden|moderni[sz]e|support|cover|mock|stub|style|\
     analy[sz]e|assess|evaluate|audit|research|compile|craft|author|reply|respond|fill|finish|\
     complete|reduce|increase|decrease|pin|swap|switch|use|validate|parse|plot|chart|visuali[sz]e|\
     save|record|note|jot|tidy|clean|remove|get rid|strip|dedupe|deduplicate|combine|give|throw|whip|\
     sort|reorder|rearrange|(?:re)?[a-z]{3,}i[sz]e|instrument|decouple|deprecate|log (?:every|each|all)|\
     (?:i|we)(?: need| want|'d like| would like) (?:an?|some|new)|need (?:an?|some)",
);
static ACT: Words = Words::opening(
    "(?:re-?)?(?:deploy|send|start|boot|open|assign|schedule|launch|publish|issue|activate|load|\
     submit|trigger|enable)|ship|release|roll|rollback|revert|promote|demote|push|force[ -]push|\
     merge|squash|squash-merge|rebase|cherry-pick|commit|tag|land|e-?mail|mail|message|text|dm|slack|\
     post|tweet|forward|share|notify|alert|page|ping|announce|invite|remind|tell|let|call|broadcast|\
     stop|shut|shutdown|kill|terminate|bounce|scale|drain|cordon|fail ?over|provision|decommission|\
     spin|tear|bring|take|destroy|grant|revoke|approve|reject|decline|accept|deny|ban|unban|block|\
     unblock|suspend|unsuspend|lock|unlock|disable|deactivate|turn (?:\\S+ ){0,4}(?:on|off)|toggle|\
     flip|pause|resume|cancel|close|pay|refund|charge|transfer|wire (?:\\S*[0-9]\\S*|the (?:money|funds|deposit|payment))|\
     reimburse|bill|\
     buy|purchase|order|book|reserve|renew|subscribe|unsubscribe|upload|restore|reset|archive|\
     escalate|mark|route|redirect|point|cut|apply|sign|register|offboard|onboard|mute|silence|\
     acknowledge|attach|detach|resize|evict|kick|yank|unpublish|whitelist|copy|sync|import|expire|\
     hand|raise (?:a|an) (?:ticket|incident)|file (?:a|an|the) (?:ticket|expense)|settle|remit|rsvp|\
     power|reopen|unassign|deprovision|deregister|withdraw|void|go live|snooze|fire|switch (?:on|off)",
);
static KEEP_UP: Words = Words::opening(
    "back ?up|back (?:\\S+ ){1,4}up|snapshot|lint|type-?check|vacuum|re-?index|defrag(?:ment)?|\
     compact|(?:re-?)?install|fetch|pull|prune|garbage[ -]collect|gc|health-?check|smoke[ -]test|\
     retest|warm|free|reclaim|scan|optimi[sz]e the (?:git )?repo|\
     give (?:\\S+ ){1,4}an? (?:quick )?(?:run|spin)$|tail|renew the (?:local|dev)|re-?run$",
);
static ASK: Words = Words::opening(
    "explain|describe|clarify|(?:tell|show|remind) (?:me|us)|let (?:me|us) know|show|list|display|\
     (?:walk|talk|take) (?:me|us) through|point me|teach me|know|understand|find|locate|search|\
     look (?:up|for)|lookup|count|compare|identify|figure out (?:what|why|which|where|who|how many)|\
     (?:see|check) (?:what|which|who|when|where|why|how|if|whether)|define (?:the term|what|\\S+$)|\
     summari[sz]e (?:what|how|why)|print|read|calculate|eli5|elaborate on",
);
pub static RUN: Words = Words::opening(
    "(?:re-?)?(?:run|execute|trigger)|kick off|perform|(?:go ahead|proceed) with|do(?: an?)?|retry|start|launch",
);
static DISCARD: Words = Words::opening(
    "delete|remove|drop|clear(?: out)?|clean(?: up| out)?|cleanup|purge|wipe(?: out)?|erase|flush|\
     empty|truncate|prune|tidy(?: up)?|get rid of|nuke|invalidate|trim|sweep",
);
static SHELVE: Words = Words::opening("rotate|archive|compress|gzip|zip|reset|roll");
static MAKE: Words = Words::opening("create|make|take|do|perform|grab|set up|open|get|cut|place");
static REFRESH: Words =
    Words::opening("update|upgrade|refresh|rebuild|regenerate|sync|restore|download|bump");
static BUILD: Words = Words::opening("(?:re)?(?:build|compile)");
static INSPECT: Words = Words::opening(
    "(?:double-|re-?)?check|verify|confirm|test|monitor|inspect|probe|ping|scan|see (?:if|whether)",
);
static ENSURE: Words = Words::opening("make sure|ensure");
static AUDIT: Words = Words::opening("audit|validate");
static ENROL: Words = Words::opening("add|remove|make|put|move|set");
static GIVE: Words = Words::opening("give|get|provide|(?:i|we) (?:need|want)");
static SHOW: Words = Words::opening("show (?:me|us)");
static SET: Words = Words::opening("set|change|update|switch|increase|raise|lower|move|shift|put");
static SEND: Words = Words::opening("send|e-?mail|post|publish|submit|share|message|push|ship");
static ROTATE: Words = Words::opening("rotate|regenerate");
static RESTART: Words = Words::opening("restart|reload|bounce");
static DISPLAY: Words =
    Words::opening("(?:show|display|list|print) (?:an?|the|endpoint|page|view)");
static REMOVE: Words = Words::opening("remove|drop");
static SYNC: Words = Words::opening("sync|update|refresh");
static PING: Words = Words::opening("ping");
static REPORT: Words = Words::opening("report|summari[sz]e the results?$");
static EITHER: Words = Words::opening(
    "merge|enable|disable|stop|apply|revert|block|reject|import|copy|sync|cut|mark|let|lock|call|\
     take|bring|close|redirect|route|load|restore|point|start|turn|attach|sign|register|tag",
);
static DRY: Words = Words::nouns("in check mode");
static AS_AN_EDIT: Words = Words::nouns(
    "from [a-z]+ing|(?:two|three|these|duplicate) (?:[a-z]+ )?(?:function|file|doc|document|module|\
     class|table|list)|(?:a |another )(?:look|stab|crack|pass|shot)|care of|note|feedback|\
     suggestion|up to date|users? [a-z]+ (?:their|by|with)",
);

/// The first that fits wins, so the narrow ones come first.
pub static RULES: &[Rule] = &[
    Rule(&MAKE, Is(&BACKUP), Maintenance),
    Rule(&REFRESH, Is(&DERIVED), Maintenance),
    Rule(&BUILD, Mentions(&PROJECT), Maintenance),
    Rule(&ENSURE, Mentions(&IS_WELL), Maintenance),
    Rule(&AUDIT, Is(&DERIVED), Maintenance),
    Rule(&SYNC, Mentions(&UPSTREAM), Maintenance),
    Rule(&PING, Mentions(&CHAT), Action),
    Rule(&REMOVE, Mentions(&CACHING), Generate),
    Rule(&INSPECT, Mentions(&FAULTS), Generate),
    Rule(&INSPECT, Mentions(&HEALTH), Maintenance),
    Rule(&ENSURE, Any, Generate),
    Rule(&RUN, Mentions(&DRY), Maintenance),
    Rule(&RUN, Is(&FORMATTER), Generate),
    Rule(&RUN, Is(&CHECK), Maintenance),
    Rule(&RUN, Is(&MIGRATION), Action),
    Rule(&DISCARD, Is(&ARTEFACT), Generate),
    Rule(&DISCARD, Mentions(&IN_CODE), Generate),
    Rule(&DISCARD, Is(&JUNK), Maintenance),
    Rule(&SHELVE, Is(&JUNK), Maintenance),
    Rule(&ENROL, Is(&ARTEFACT), Generate),
    Rule(&ENROL, Mentions(&MEMBERSHIP), Action),
    Rule(&DISCARD, Mentions(&OUTSIDE), Action),
    Rule(&MAKE, Is(&PROVISIONED), Action),
    Rule(&GIVE, Is(&WRITING), Generate),
    Rule(&GIVE, Is(&ACCESS), Action),
    Rule(&GIVE, Is(&ANSWER), Query),
    Rule(&GIVE, Mentions(&DELIVERED), Action),
    Rule(&DISPLAY, Mentions(&BEHAVIOUR), Generate),
    Rule(&SHOW, Mentions(&NEW_WRITING), Generate),
    Rule(&SET, Is(&ARTEFACT), Generate),
    Rule(&SET, Mentions(&IN_CODE), Generate),
    Rule(&SET, Mentions(&SETTING_OUTSIDE), Action),
    Rule(&SEND, Mentions(&NEW_WRITING), Generate),
    Rule(&ROTATE, Is(&CREDENTIAL), Action),
    Rule(&RESTART, Mentions(&LOCAL), Maintenance),
    Rule(&REPORT, Mentions(&OUTCOME), Query),
    Rule(&ASK, Any, Query),
    Rule(&EITHER, Is(&ARTEFACT), Generate),
    Rule(&EITHER, Mentions(&IN_CODE), Generate),
    Rule(&EITHER, Mentions(&AS_AN_EDIT), Generate),
    Rule(&ACT, Mentions(&BEHAVIOUR), Generate),
    Rule(&KEEP_UP, Mentions(&BEHAVIOUR), Generate),
    Rule(&KEEP_UP, Mentions(&IN_CODE), Generate),
    Rule(&KEEP_UP, Any, Maintenance),
    Rule(&RUN, Mentions(&MIGRATION), Action),
    Rule(&RUN, Mentions(&CHECK), Maintenance),
    Rule(&ACT, Any, Action),
    Rule(&RUN, Mentions(&SETTING_OUTSIDE), Action),
    Rule(&AUTHOR, Any, Generate),
    Rule(&REPORT, Any, Generate),
];

/// It starts with a verb that some rule knows, with whatever object.
pub fn opens(text: &str) -> bool {
    RULES.iter().any(|rule| rule.0.are_in(text))
}
