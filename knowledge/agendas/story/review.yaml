version: 1
description: Each reviewer reads the whole change alone, then they discuss it, then each votes
phases:
  - {title: Reading alone, step: read, blind: true, hears: [story, change]}
  - {title: Discussion, step: discuss, hears: [story, change, Reading alone]}
  - {title: Vote, step: vote, blind: true, hears: [story, change, Reading alone, Discussion]}
