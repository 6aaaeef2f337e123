//! The HTML page holds what was said, and obeys none of it.

use super::*;

/// Fails unless every tag after `<body>` is one that neither runs nor loads anything.
#[track_caller]
pub fn assert_inert(page: &str) {
    const TAGS: &str = "a article bdi blockquote body br code del div em footer h1 h2 h3 h4 header \
        hr html input li main nav ol p pre section span strong table tbody td th thead tr ul";
    const ATTRIBUTES: &str =
        "aria-hidden aria-label checked class dir disabled href id role start style title type";
    let (head, body) = page.split_once("<body>").unwrap();
    assert!(head.contains("default-src 'none'"));
    assert!(!["url(", "@import", "<link", "<script"].iter().any(|load| {
        let (before, title) = head.split_once("<title>").unwrap();
        before.contains(load) || title.split_once('<').unwrap().1.contains(load)
    }));
    for tag in body.split('<').skip(1) {
        let tag = tag.split_once('>').unwrap().0.trim_matches(['/', ' ']);
        let (name, mut rest) = tag.split_once(' ').unwrap_or((tag, ""));
        assert!(TAGS.split(' ').any(|known| known == name), "<{tag}>");
        while let Some((attribute, after)) = rest.split_once("=\"") {
            let (value, after) = after.split_once('"').unwrap();
            let attribute = attribute.trim();
            assert!(ATTRIBUTES.split(' ').any(|known| known == attribute), "<{tag}>");
            let starts: &[&str] = match attribute {
                "href" => &["#", "http://", "https://", "mailto:"],
                "style" => &["text-align: "],
                _ => &[""],
            };
            let value = value.to_lowercase();
            assert!(starts.iter().any(|start| value.starts_with(start)), "<{tag}>");
            rest = after;
        }
        assert_eq!(rest, "", "<{tag}>");
    }
}

#[test]
fn scripts_links_and_images_are_inert_wherever_they_stand() {
    for words in [
        "<script>alert(1)</script>",
        "</title></style><img src=x onerror=alert(1)>",
        "[click](javascript:alert(1)) <JaVaScRiPt:alert(1)> [b](java&#115;cript:alert(1))",
        "[a](data:text/html,x) [b](//example.com) [c](file:///notes.txt)",
        "![pixel](https://example.com/p.png) [![in](https://example.com/a)](https://example.com/b)",
        "[t](https://example.com \"\\\" onfocus=\\\"alert(1)\")",
        "```\"><script>alert(1)</script>\ncode\n```",
    ] {
        let mut party = party_with(words);
        party.topic = words.into();
        party.date = words.into();
        party.summary = words.into();
        party.participants.push(words.into());
        party.follow_up = vec![turn(words, "Hello"), Entry::Note(words.into())];
        party.action_items.push(item(Some(words), words, false));
        party.sections.push(Section { title: words.into(), body: words.into() });
        assert_inert(&party.to_html().unwrap());
    }
}

#[test]
fn what_is_disarmed_can_still_be_read() {
    let reply = "Never <script>go()</script>, [this](javascript:go()) or ![a map](https://example.com/m.png)";
    let page = party_with(reply).to_html().unwrap();
    assert!(page.contains(
        "Never &lt;script&gt;go()&lt;/script&gt;, this or <a href=\"https://example.com/m.png\">a map</a>"
    ));
}

#[test]
fn the_page_renders_markdown_and_minutes_leave_the_talk_out() {
    let page = fixture().to_html().unwrap();
    assert_inert(&page);
    for part in ["<td>11 min</td>", "<em>never</em>", "Round 2", "Follow-up"] {
        assert!(page.contains(part), "{part}");
        assert!(!fixture().minutes().to_html().unwrap().contains(part));
    }
    let minutes = fixture().minutes().to_html().unwrap();
    assert!(minutes.contains("No new locks this year.") && minutes.contains("Ask the insurer"));
}
