//! What a program that embeds the interpreter can read and tell apart.

use hedgerow::{Action, ErrorKind, Message, Pack, Role, ToolCall};

const POLICY: &str = r#"pack p {}
    signal score: number
    commitment kind { require not reply has "no" }
    commitment sure { require score > 0.5 }
    refuse kind"#;

#[test]
fn errors_have_kinds() {
    let pack = Pack::compile(POLICY).unwrap();
    let loading = |json: &str| Pack::from_json(json).unwrap_err().kind();
    assert_eq!(Pack::builtin("std.nothing").unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(Pack::compile("commitment {").unwrap_err().kind(), ErrorKind::InvalidPolicy);
    assert_eq!(Pack::compile_file("absent.policy").unwrap_err().kind(), ErrorKind::Unreadable);
    assert_eq!(loading("["), ErrorKind::Malformed);
    assert_eq!(loading(&pack.to_json().replace("0.5", "0.6")), ErrorKind::Altered);
    assert_eq!(loading(r#"{"hedgerow": {"format": 99}}"#), ErrorKind::NewerFormat);
    assert_eq!(pack.resume(r#"{"format": 99}"#).unwrap_err().kind(), ErrorKind::NewerFormat);

    let mut conversation = pack.conversation();
    conversation.set_max_message_bytes(5);
    let mut pushing = |message| conversation.push(&message).unwrap_err().kind();
    assert_eq!(pushing(Message::assistant("Hi").with_signal("score", true)), ErrorKind::BadSignal);
    assert_eq!(pushing(Message::user("Too long")), ErrorKind::TooLarge);
}

#[test]
fn a_message_can_be_read() {
    let call = ToolCall::new("grep", "{}").with_id("c1");
    let message = Message::assistant("Hi").with_id("m").with_signal("score", 1).with_call(call);
    assert_eq!(
        (message.role(), message.content(), message.id()),
        (Role::Assistant, "Hi", Some("m"))
    );
    assert_eq!(message.signal("score"), Some(&1.into()));
    assert_eq!((message.calls()[0].name(), message.calls()[0].output()), ("grep", None));
    assert_eq!(Message::tool("c1", "").call_id(), Some("c1"));
}

#[test]
fn a_preview_judges_as_a_push_would_and_changes_nothing() {
    let mut conversation = Pack::compile(POLICY).unwrap().conversation();
    conversation.push(&Message::assistant("Hello.")).unwrap();
    let (before, draft) = (conversation.save(), Message::assistant("Well, no."));
    let previewed = conversation.preview(&draft).unwrap();
    assert_eq!((previewed.action, conversation.save()), (Action::Refuse, before));
    assert_eq!(conversation.push(&draft).unwrap().reply, Some(previewed));
}
