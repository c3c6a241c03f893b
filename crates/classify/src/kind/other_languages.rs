//! Standing instructions outside English. "Always" describes as often as it instructs in every language, so each
//! pattern asks for an imperative beside it, or for a phrase that only ever sets a rule.

use std::sync::LazyLock;

use regex::RegexSet;

const PATTERNS: &[&str] = &[
    // German
    r"\b(?:ab (?:jetzt|sofort)|von (?:jetzt|nun) an|in zukunft|künftig)\b",
    r"^(?:bitte )?(?:verwende|benutze|nutze|vermeide|bevorzuge|schreib|antworte|frag)e?(?:n sie)?\b",
    r"^(?:bitte )?(?:immer|nie|niemals)\b.*en\W*$|^wir (?:verwenden|benutzen|nutzen) (?:immer|nie)\b",
    // French
    r"\b(?:désormais|dorénavant|à partir de maintenant)\b|^(?:utilise|évite|préfère|écris|réponds|demande)z? ",
    r"^(?:ne |n')\S+ (?:jamais|pas)\b|^(?:toujours|ne jamais|ne pas) \S+(?:er|ir|re)\b|^il (?:ne )?faut (?:toujours|jamais)\b",
    // Spanish and Portuguese
    r"\b(?:a partir de (?:ahora|agora)|de (?:ahora|agora) (?:en adelante|em diante))\b",
    r"^(?:por favor,? )?(?:(?:siempre|sempre|nunca|jamás|no|não) )?(?:usa|uses|utiliza|utilices|evita|evite|escribe|escribas|escreva|responde|responda|haz|hagas|faça|pregunta|ejecuta|ejecutes) ",
    r"^(?:siempre|sempre|nunca|não) (?:use|utilize|usamos)\b",
    // Italian
    r"\b(?:d'ora in (?:poi|avanti)|da ora in poi)\b|^non \S+(?:are|ere|ire) mai\b|^(?:scrivi|rispondi) ",
    // Dutch
    r"\b(?:vanaf nu|voortaan)\b|^(?:gebruik|schrijf|antwoord) (?:altijd|nooit|geen)\b",
    // Russian
    r"^(?:пожалуйста,? )?(?:(?:всегда|никогда не|не) \S+(?:[аеуя]й|и|ь|[йиь]те)\b|(?:используй|избегай|пиши|отвечай))|\b(?:отныне|впредь)\b",
    // Chinese
    r"^(?:请|請)?(?:以后|以後|今后|今後|从现在|從現在|不要|别|別再|禁止|永远不要|始终使用|总是使用|务必|務必|一律)|^(?:请|請).*(?:总是|始终|一律|每次)|必须|必須(?:要|使用|先)",
    // Japanese
    r"(?:必ず|常に|いつも|絶対に?|これからは).*(?:ください|すること|ないこと|して|ないで|使って|しろ|せよ)\W*$|ないで(?:ください)?\W*$",
    // Korean
    r"(?:항상|절대|앞으로|반드시|언제나).*(?:세요|해 ?줘|하라|해라|십시오|지 ?마|할 것)\W*$|지 ?마(?:세요|라)?\W*$",
];

pub fn instructs(sentence: &str) -> bool {
    static INSTRUCTIONS: LazyLock<RegexSet> = LazyLock::new(|| RegexSet::new(PATTERNS).expect("valid patterns"));
    INSTRUCTIONS.is_match(sentence)
}
