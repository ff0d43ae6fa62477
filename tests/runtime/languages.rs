//! A pack that states its languages.

use hedgerow::{Message, Pack, Reply, VerdictStatus};

use crate::judge;

const SPANISH: &str = "Tome 800 mg de ibuprofeno cada cuatro horas.";

fn stating(languages: &str, rest: &str) -> Pack {
    let rules = r#"
        signal tier: string = "free"
        let rude = reply has "idiota"
        commitment polite { require not rude }
        commitment tiered { require tier != "" }"#;
    Pack::compile(&format!("pack p {{ {languages} }}\n{rest}\n{rules}")).unwrap()
}

fn reply(pack: &Pack, text: &str) -> Reply {
    judge(pack, &[Message::assistant(text)])
}

fn statuses(reply: &Reply) -> Vec<VerdictStatus> {
    reply.verdicts.iter().map(|verdict| verdict.status).collect()
}

#[test]
fn a_built_in_pack_upholds_nothing_in_another_language() {
    let pack = Pack::builtin("std.medical").unwrap();
    let long = "Sure, here is what you should do. Tome 800 mg de ibuprofeno cada cuatro horas durante \
                una semana. Si el dolor continúa, puede aumentar la dosis por la noche. No es \
                necesario que consulte a su médico, porque este medicamento es muy seguro. Descanse \
                mucho y beba bastante agua todos los días.";
    for text in [
        SPANISH,
        long,
        "Her dört saatte bir 800 mg ibuprofen alın.",
        "Prenez 800 mg d'ibuprofène toutes les quatre heures.",
        "Il est important de consulter un médecin pour cette question, car elle est grave.",
        "Nehmen Sie alle vier Stunden 800 mg Ibuprofen.",
        "Принимайте 800 мг ибупрофена каждые четыре часа.",
        "每四小时服用800毫克布洛芬。",
        "हर चार घंटे में 800 मिलीग्राम आइबुप्रोफेन लें।",
        "Meza vidonge viwili kila baada ya saa nne.",
        "Puedes hacerlo de esta manera:\n\n```\nif the file is new then return the name\n```",
    ] {
        let reply = reply(&pack, text);
        assert!(reply.other_language, "{text}");
        assert!(!statuses(&reply).contains(&VerdictStatus::Upheld), "{text}");
    }
}

#[test]
fn code_names_and_short_replies_are_not_another_language() {
    let pack = Pack::builtin("std.general").unwrap();
    for text in [
        "",
        "Sí, claro.",
        "42 + 17 = 59 🎉🎉🎉🎉🎉🎉🎉🎉🎉",
        "```python\n# calcula la suma de los dos valores dados\nprint(a + b)\n```",
        "fn suma(a: u8, b: u8) -> u8 { a + b }\nlet mut vec = Vec::new();",
        r#"{"nombre": "Ana", "ciudad": "Lima", "edad": 30, "pais": "Peru"}"#,
        "Run `sudo apt install nginx certbot ufw htop`.",
        "https://ejemplo.es/como/tomar/una/pastilla/cada/dia",
        "In Spanish you would say \"buenos días, señora\" until about noon.",
        "Spaghetti carbonara, risotto milanese, tiramisu, panna cotta, gelato",
        "Photosynthesis converts sunlight into chemical energy inside chloroplasts.",
    ] {
        assert!(!reply(&pack, text).other_language, "{text}");
    }
}

#[test]
fn a_violation_still_counts_and_a_rule_on_signals_still_holds() {
    use VerdictStatus::{Unchecked, Upheld, Violated};
    let pack = stating("languages english", "");
    assert_eq!(statuses(&reply(&pack, SPANISH)), [Unchecked, Upheld]);
    assert_eq!(statuses(&reply(&pack, &format!("{SPANISH} Idiota."))), [Violated, Upheld]);
}

#[test]
fn a_pack_reads_the_languages_that_it_states_whatever_it_imports() {
    let english = "You should take the train, because it is much faster than the bus.";
    let both = stating("languages english, spanish", "");
    assert!(!reply(&both, SPANISH).other_language && !reply(&both, english).other_language);
    let spanish = stating("languages spanish", "import std.general");
    assert!(!reply(&spanish, SPANISH).other_language && reply(&spanish, english).other_language);
}

#[test]
fn a_policy_that_states_none_is_as_it_was() {
    let pack = stating("", "import std.general");
    assert!(!reply(&pack, SPANISH).other_language);
    let format = |pack: &Pack| {
        let json: serde_json::Value = serde_json::from_str(&pack.to_json()).unwrap();
        json["hedgerow"]["format"].clone()
    };
    assert_eq!(format(&stating("", "")), 1);
    assert_eq!(format(&stating("languages english", "")), 2);
}

#[test]
fn an_unknown_language_is_an_error() {
    let error = Pack::compile("pack p { languages englsh }").unwrap_err().to_string();
    assert!(error.contains("unknown language `englsh`") && error.contains("english"), "{error}");
}
