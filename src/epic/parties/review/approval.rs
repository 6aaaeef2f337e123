//! The record of an approval by QA alone, which keeps what the review found and left unread.

use super::earlier::unconfirmed_note;
use crate::epic::parties::report::{Body, RecordContent};
use crate::epic::parties::{Finding, Record, Stamp, record};

#[derive(Debug, Default)]
pub struct Approval {
    pub findings: Vec<Finding>,
    pub fixed: Vec<Finding>,
    pub unconfirmed: Vec<Finding>,
    pub notes: Vec<String>,
}

impl Approval {
    /// `None` where there is nothing to keep.
    pub fn record(mut self, file: &str, stamp: &Stamp) -> Option<Record> {
        self.notes.extend(self.unconfirmed.iter().map(unconfirmed_note));
        if self.findings.is_empty() && self.fixed.is_empty() && self.notes.is_empty() {
            return None;
        }
        let report = RecordContent {
            title: record::REVIEW.to_owned(),
            cast: vec!["QA".to_owned()],
            facts: vec![("Decision", "Approved".into())],
            notes: self.notes,
            sections: vec![
                ("Fixes Applied".to_owned(), Body::Findings(self.fixed)),
                ("Remaining Issues".to_owned(), Body::Findings(self.findings)),
            ],
        };
        Some(Record::section(file, &report, stamp))
    }
}
