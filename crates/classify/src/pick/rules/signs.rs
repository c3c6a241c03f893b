//! The signs that an English statement outlasts the task.

use std::sync::LazyLock;

use regex::{Match, Regex};

use super::forms::{self, HERE};
use crate::kind::english::is_guess;
use crate::pick::statements::Statement;
use crate::pick::{any_of, pattern, words};

/// From the weakest to the strongest.
#[derive(Clone, Copy)]
pub enum Sign {
    /// Only its subject is general: "keep answers short".
    General,
    /// Its form is that of a preference or a correction: "use X, not Y".
    Preference,
    /// It says how things are done, in words that could also describe a program: "we never…", "tests must…".
    Custom,
    /// It is an order with "always", "never" or "whenever".
    Habit,
    /// It says "from now on".
    Standing,
}

/// What keeps happening to a person, as against what they want every time.
const HAPPENS: &str = "get|got|see|hit|have|end up|seem|know|need|want|care|understand|run (?:into|out)|find|lose|\
    miss|struggle|reach|hear|manage|receive|fail|worry|bother|mind|panic|look back";

const GOES: &str = "go(?:es)? (?:in|into|under|through|to|via|next to)";

struct Grammar {
    idiom: Regex,
    narrates: Regex,
    qualifies: Regex,
    foresees: Regex,
    obliges: Regex,
    labelled: Regex,
    norm: Regex,
    custom: Regex,
    policy: Regex,
    preference: Regex,
    prohibition: Regex,
    habitual_matter: Regex,
    corrects: Regex,
    rebuke: Regex,
    plural: Regex,
    practice: Regex,
    convention: Regex,
    general: Regex,
}

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let (product, plural, style) = (words::products(), words::plural_products(), words::styles());
    let craft = words::crafts();
    Grammar {
        idiom: any_of(&[
            &format!(
                r"^(?:always|never|don't|we (?:always|never|only|don't)(?: \w+ly)?) (?:{HAPPENS})\b(?: (?:[^t]|t[^o])|$)"
            ),
            r"^we (?:always|never|only|don't) (?:need|want|have|seem|forget|get|manage) to\b",
            r"^never (?:mind|say never|give up|again$|thought|heard|read|used|gonna)|^always (?:look on|be closing)",
            r"^(?:keep|carry) (?:going|on)\b|^you (?:always|never) (?:do|forget|say|make|listen|break|mess)\b",
            r"^stop (?:\w*thing|working|running$|looking|trying|debugging|searching|investigating|waiting|polling|watching|listening|processing|tracking|thinking|reading|digging|\w+ing (?:and|for a))\b",
        ]),
        // "Every time I run it I get…" has a subject where an order has none.
        narrates: pattern(
            r"^(?:when|whenever|if|before|after|every ?time|each time|any ?time) (?:you|i|we|\w+ing) \S+.*? (?:(?:i|we|they) (?:always |never |don't )?(?:get|see|have|end|lose|hit|\w+ed)|it (?:always |never )?(?:\w+s|doesn't|won't))\b|^whenever you(?:'re| are| get| have| can)\b",
        ),
        // A "never" that only adds a detail to a request.
        qualifies: pattern(r", never (?:more|\w+ing)\b|^\w+ an? "),
        // "From now on" also introduces plans and forecasts.
        foresees: pattern(
            r"\b(?:going|moving) forward with\b|\b(?:i'll|we'll|it'll|will|i would [^l]|we would|we could|may|going to|plan to|hope|want to|like to|i'm|next time (?:i|we|it|this|that)|from here on the)\b",
        ),
        obliges: pattern(
            r"^(?:no|only|less|fewer|more|shorter|all|every|everything|we're|i(?:'d| would)? (?:want|like|need|expect))\b|\b(?:should|must|ha(?:s|ve) to|needs? to|only|go(?:es)? (?:in|under|through))\b|, not ",
        ),
        labelled: pattern(
            r"(?:^|[,.] |\b(?:new|general|house|hard|standing|ground|golden|team|important|one|one more|another) )(?:rule|preference|convention)(?: of thumb)?[:,]$",
        ),
        // A norm for the things that the agent makes, as against the things that a program handles.
        norm: any_of(&[
            &format!(
                r"^(?:(?:all|new|our|my|your) )*(?:[\w-]+ ){{0,2}}(?:{plural})(?: (?:in|for|to|on) [\w/. -]{{1,25}}?)? (?:must|(?:should|shall) (?:always|never|only)|(?:is|are) (?:always|never) to|always (?:go|get|need)|{GOES} .*, (?:never|not))\b"
            ),
            &format!(
                r"^(?:(?:all|every|each|any|our|your) )+(?:new )?(?:[\w-]+ ){{0,2}}(?:{product})(?: (?:in|for|to|on|you) [\w/. -]{{1,25}}?)? (?:must|should|shouldn't|needs?|ha(?:s|ve) to|gets?|requires?|{GOES})\b"
            ),
            r"\b(?:is|are) (?:strictly )?(?:forbidden|banned|prohibited|off.limits|a no-no|never (?:ok|okay|allowed|acceptable))\b",
        ]),
        custom: any_of(&[
            &format!(r"^we (?:(?:should|must) )?(?:always|never|only ever|don't ever) (?:{craft})\b"),
            &format!(
                r"^we (?:should|must) (?:always|never) |^(?:our|my|the) (?:team|company|org) (?:always|never|only) (?:{craft})e?s\b|^new (?:[\w-]+ )?(?:{plural}) (?:should|needs?|must|{GOES})\b"
            ),
            r"^we (?:always|never) [a-z]+ (?:in|into|by|with) ",
            &format!(r"^we (?:{craft}) .*\b(?:everywhere|always|only|for (?:all|every)\w*)\b"),
        ]),
        policy: any_of(&[
            r"^(?:the )?(?:(?:our|my|company|team|house|org|project|repo)(?:'s)? (?:\w+ )?|the (?:general|naming|coding) )(?:convention|policy|rule|standard|style|practice|preference)(?: (?:here|for [\w ]+?|in this \w+))?(?: is|:| requires)",
            r"^(?:the )?(?:convention|policy|rule)(?: here)?(?: is (?:to|that|always|never|no)\b|:)|^(?:the )?convention(?: here)? is |^(?:it's|it is|per|by) (?:our |company |team )*(?:policy|convention)\b",
        ]),
        preference: any_of(&[
            r"^(?:i|we)(?: \w+ly| much| always)? (?:prefer|favou?r)\b|^(?:prefer|favou?r|default to) ",
            r"^i(?:'d| would)(?: much)? (?:(?:rather|prefer(?: it)?(?: if| that)?) you\b|rather (?:have|see|read) \w+.* than )",
            r"^i (?:hate|dislike|can't stand|don't like|like|love)(?: it)? when you\b",
            &format!(
                r"^i (?:like|want|hate|dislike|can't stand|don't (?:like|want)) (?:my |all |your |any |to see )*(?:[\w-]+ ){{0,2}}(?:{plural}|{style})\b"
            ),
            r"^(?:we )?(?:only )?(?:use|write|say|spell|call (?:it|them)|indent|stick (?:to|with))\b.*(?:\bnot|\bnever|\binstead of|\brather than|\bover) \S",
            r"\b(?:is|it's|are) (?:spelled|spelt|written|pronounced) \S+,? not \S",
            &format!(r"^we (?:only use|don't (?:{craft})|avoid|follow|stick)\b|^don't use [^,]+, use\b"),
            &format!(
                r"^(?:stop|quit) (?:\w+ing|with)\b|^enough with\b|^no more (?:[\w-]+ )?(?:{style}|xq|\w+ing|summaries|walls of text)\b"
            ),
            r"^(?:i(?:'ve| have)? (?:already )?(?:told|asked|keep telling) you|i said|how many times\b.*\b(?:tell you|told you|say))(?: \w+ times| before| already)?,? (?:not|never|always|no|don't|stop|(?:to )?(?:use|always|never|stop)|we |(?:that )?i (?:don't|hate|prefer))",
        ]),
        prohibition: pattern(&format!(
            r"^(?:don't (?:{craft}|add|include|leave|create|apologi[sz]e|flatter|pad|praise|patroni[sz]e|lecture|sugar-?coat|hedge|abbreviate|hard-?code|swallow|start|end|make up)|avoid)\b|^no (?:[\w-]+ )?(?:{style})\b|^no \S+(?: \S+)? in (?:\w+ )?(?:code|commits|commit messages|prs)$|^don't (?:modify|change) generated"
        )),
        // What comes up in any task, as comments do.
        habitual_matter: pattern(&format!(
            r"\b(?:{style}|main|master|generated|vendored|apologi[sz]e|flatter|praise|patroni[sz]e|lecture|sugar-?coat|hedge|make up|secrets|words?|(?:in|into|for|to|from) (?:[\w-]+ )?(?:{plural})|(?:{plural}) that)\b|^(?:don't use|avoid) \S+$|^don't use (?:global|raw|inline|nested|mutable|deprecated) |^(?:don't \w+|avoid) (?:your )?\w+[^su ]s(?:$| (?:in|where|when|for)\b)"
        )),
        corrects: pattern(r"^(?:no+|nope|nah|actually)\b|\b(?:wrong|incorrect|not right|correction)\b"),
        rebuke: pattern(
            r"^(?:don't|(?:stop|quit)(?: it| that)?|don't do (?:that|it|this))$|^it's xq,? not \S+$|^no \w+",
        ),
        plural: pattern(r"^[a-z]{2,}[^siu]s$"),
        practice: pattern(&format!(r"^we (?:{craft})\b")),
        convention: pattern(&format!(
            r"^(?:all |our )?(?:[\w-]+ ){{0,2}}(?:{plural}|{style}) (?:here |{HERE} )?(?:is|are|use|{GOES}|follow|get|should|start)\b"
        )),
        general: any_of(&[
            &format!(
                r"^(?:keep|name|format|put|prefix|sign|start|end|wrap|limit|make (?:your|my)) (?:all |your |my )*(?:[\w-]+ )?(?:{plural}) \S|^write (?:all |your |my )*(?:[\w-]+ )?(?:{plural}) (?:in|as|like|before|without) "
            ),
            &format!(
                r"^(?:only )?(?:use|follow|stick to|keep to|indent with|write in) (?:[\w.-]+ ){{0,2}}(?:{style})\b|^(?:only use|use only) "
            ),
            r"^keep lines (?:under|below|to)\b|^use \w+ for \w+s(?: and|,) \w+ for \w+s$",
            &format!(r"^(?:i said )?(?:{style}) for \w+s$"),
            r"^use \S+(?: \S+)? for (?:all|every|any)|^use .* everywhere$",
            r"^be (?:more )?(?:brief|concise|terse|direct|blunt)\b|^(?:answer|reply|respond|talk|speak)(?: to me)?(?: only)? in \w+$",
            r"^(?:call|address) me (?:as )?\w+(?:$|,)",
            &format!(r"^(?:[\w-]+ )?(?:{plural}) (?:should|go in|belong|go under|need to|have to)\b"),
            r"^(?:\w+|(?:run|lint|format|rebase|ask|check|test|build)(?: \S+){1,5}) before (?:you )?(?:commit|push|merg|open)\w*\b|^before (?:commit|push|merg)\w*,? (?:run|lint|format|rebase|ask|check)\b",
            &format!(r"^(?:[\w-]+ )?(?:{style}),? (?:not|never|over|only)\b"),
        ]),
    }
});

pub fn warm_up() {
    LazyLock::force(&GRAMMAR);
    is_guess("");
}

/// The strongest sign that the statement has.
pub fn of(statement: &Statement) -> Option<Sign> {
    let (grammar, plain) = (&*GRAMMAR, statement.plain.as_str());
    let main = forms::main_clause(plain);
    if grammar.idiom.is_match(main) || grammar.narrates.is_match(plain) || is_guess(main) {
        return None;
    }
    let always = forms::says_always(main);
    let orders = forms::is_order(main) || forms::is_order(plain);
    let practice = grammar.practice.is_match(main);
    let convention = grammar.convention.is_match(main);
    let forbids = grammar.prohibition.is_match(main);
    let prefers = grammar.preference.is_match(main);
    let general = grammar.general.is_match(main) || grammar.general.is_match(plain);
    let placed = forms::is_placed(plain);
    // A bare "here" may mean this line of code.
    let in_project = placed && !plain.split(|c: char| !c.is_alphabetic()).any(|word| word == "here");
    let corrects = grammar.corrects.is_match(&statement.before);
    let insists = statement.is_insistent;
    let chooses = forbids || main.starts_with("use ") || main.starts_with("only ");

    if says_from_now_on(
        statement,
        main,
        orders || always || prefers || general || practice || convention || grammar.rebuke.is_match(main),
    ) {
        Some(Sign::Standing)
    } else if plain.starts_with("let's") || (!always && forms::is_standing(plain) && grammar.foresees.is_match(plain)) {
        None
    } else if always
        || grammar.labelled.is_match(&statement.before)
        || grammar.policy.is_match(main)
        || ((orders || practice) && forms::recurs(plain))
        || (orders && main.contains(", never ") && !grammar.qualifies.is_match(main))
    {
        Some(Sign::Habit)
    } else if grammar.custom.is_match(main) || grammar.norm.is_match(main) {
        Some(Sign::Custom)
    } else if prefers
        || (insists && grammar.rebuke.is_match(main))
        || (practice && (placed || corrects || insists))
        || (convention && (in_project || insists || (placed && corrects)))
        || (general && (in_project || corrects || insists))
        || (insists && orders && main.split(' ').nth(1).is_some_and(|object| grammar.plural.is_match(object)))
        || (chooses && (in_project || insists))
    {
        Some(Sign::Preference)
    } else {
        (general || (forbids && grammar.habitual_matter.is_match(main))).then_some(Sign::General)
    }
}

fn says_from_now_on(statement: &Statement, main: &str, instructs: bool) -> bool {
    let (grammar, plain) = (&*GRAMMAR, statement.plain.as_str());
    let instructs = instructs || grammar.obliges.is_match(main);
    let Some(marker) = forms::standing_marker(plain) else {
        // A marker that has had a main clause of its own does not reach this one.
        let before = statement.before.as_str();
        let is_waiting = |marker: Match| {
            let rest = &before[marker.end()..];
            !rest.strip_prefix(' ').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
                && rest.split_whitespace().count() <= 3
                || marker.as_str().ends_with(':')
        };
        let led_up_to = forms::standing_marker(before).is_some_and(is_waiting) && !grammar.foresees.is_match(before);
        return instructs && (led_up_to || statement.is_made_standing);
    };
    let instructs = instructs || (marker.as_str().starts_with("from now") && forms::may_open_with_verb(main));
    // In "fix the bug from now on run the linter" the marker opens the rule, and the words before it are not part.
    let opens_later = marker.start() > 0 && forms::is_order(plain[marker.end()..].trim_start_matches([',', ' ']));
    let names_rules = !forms::is_only_marker(marker.as_str());
    instructs && !opens_later && !names_rules && !grammar.foresees.is_match(plain)
}
