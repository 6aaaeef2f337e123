version: 1
description: Look back on an epic, and write the handoff for the next
phases:
  - title: What Went Well
    blind: true
    hears: [epic, counts]
    ask: What went well in this epic, from where you stand? Point to the stories that show it.
    small: {ask: "What did the team do well in building this software?", opening: We did well to}
  - title: Areas for Improvement
    hears: [epic, counts]
    ask: >-
      What should the team do better? Point to the stories that show it, and add to what others
      have said instead of repeating it.
    small: {ask: "What should the team do better next time?", opening: "Next time, we should"}
  - title: Action Items
    step: assign
    hears: [Areas for Improvement]
    ask: >-
      Name the one thing that you yourself will do about this in the next epic, and that nobody has
      taken on. Answer with a single sentence that starts with a verb.
    small: {ask: "What is the one thing that you will do about this?", opening: "In the next epic, I will"}
  - title: Patterns Established
    name: handoff
    speakers: architect
    hears: &all [epic, counts, What Went Well, Areas for Improvement]
    ask: >-
      For the developer of the next epic, who has seen none of this: which patterns did this epic
      establish, to be followed? Only what the stories show.
    small:
      ask: Which way of writing the code should later work follow?
      opening: New code should
      hears: &epic [epic, counts]
  - title: Key Decisions
    name: handoff
    speakers: analyst
    hears: *all
    ask: >-
      For the developer of the next epic, who has seen none of this: which decisions were made, and
      why? Only what the stories show.
    small: {ask: "Which technical decision did the team make, and why?", opening: We decided to, hears: *epic}
  - title: Gotchas & Lessons Learned
    name: handoff
    speakers: scrum-master
    hears: *all
    ask: >-
      For the developer of the next epic, who has seen none of this: which traps and lessons should
      they know of? Only what the stories show.
    small: {ask: "What did the team learn from building this software?", opening: We learned that, hears: *epic}
  - title: Test Patterns
    name: handoff
    speakers: developer
    hears: *all
    ask: >-
      For the developer of the next epic, who has seen none of this: how was this epic tested, and
      which of that should be reused? Only what the stories show.
    small: {ask: "How was this software tested?", opening: The tests checked that, hears: *epic}
