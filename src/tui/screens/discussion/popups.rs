//! What can be called up over the discussion: the whole ledger, and the tokens used.

use ratatui::text::Span;

use crate::party::Party;
use crate::tui::theme;
use crate::tui::widgets::{Menu, Pager, bar, wrap};

/// Every point, for jumping to its turn.
pub fn whole_ledger(party: &Party) -> Menu<usize> {
    let points = party.ledger().points();
    let intro = match points {
        [] => "Nothing yet: Gaia adds to it after each round.",
        _ => "Choose a point to see the turn it comes from.",
    };
    points.iter().fold(Menu::new("Ledger", intro), |menu, point| {
        let described = party.ledger().describe(point);
        let (kind, detail) =
            (point.kind.name(), described.split_once(": ").map_or("", |(_, rest)| rest));
        // A point of the facilitator's has no turn, and leads to its round's first.
        let first = || party.turns().iter().find(|turn| turn.round == point.round);
        let turn = party.turn(point.turn).or_else(first);
        menu.choice(turn.map_or(0, |turn| turn.number), kind, detail)
    })
}

pub fn bill(party: &Party) -> Pager {
    let mut spent = party.spent().to_vec();
    let total = party.total_spent();
    spent.push(("Everyone".to_owned(), total));
    let limit = party.plan().max_tokens;
    Pager::new("Tokens", move |width| {
        let columns =
            |read: &str, written: &str, cost: &str| format!("{read:>9}{written:>9}{cost:>9}");
        let cost = if total.cost.is_some() { "cost" } else { "" };
        let heading = Span::styled(columns("read", "written", cost), theme::QUIET);
        let mut lines = vec![wrap::spread(&[], &[heading], width)];
        for (speaker, usage) in &spent {
            let cost = usage.cost.map(|cost| format!("${cost:.2}")).unwrap_or_default();
            let figures =
                Span::raw(columns(&usage.input.to_string(), &usage.output.to_string(), &cost));
            let [used, unused] =
                bar(usage.total(), total.total(), width.saturating_sub(52), theme::ACCENT);
            lines.push(wrap::spread(
                &[Span::raw(speaker.clone())],
                &[used, unused, figures],
                width,
            ));
        }
        let estimated = total
            .estimated
            .then(|| "\nSome are estimates: the back end does not count tokens.".to_owned());
        let limit = limit.map(|limit| format!("\nThe party wraps up at {limit} tokens."));
        let cached = (total.cached > 0).then(|| {
            format!(
                "\nOf the {} tokens read, {} came from the provider's cache.",
                total.input, total.cached
            )
        });
        for note in cached.into_iter().chain(estimated).chain(limit) {
            lines.extend(wrap::styled(&note, theme::QUIET, width));
        }
        lines
    })
}
